add_library(vmscope_test_support STATIC child.cpp jdk.cpp temp_dir.cpp)
target_include_directories(vmscope_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(vmscope_test_support PUBLIC vmscope_os)

# The Java programs that tests run.
set(classes ${PROJECT_BINARY_DIR}/tests/classes)
file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/programs/*.java)
vmscope_java_classes(vmscope_test_programs ${classes} ${programs})
add_dependencies(vmscope_test_support vmscope_test_programs)

add_library(vmscope_echo_agent MODULE echo_agent.c)
add_dependencies(vmscope_test_support vmscope_echo_agent)

target_compile_definitions(vmscope_test_support PRIVATE
  VMSCOPE_ECHO_AGENT="$<TARGET_FILE:vmscope_echo_agent>"
  VMSCOPE_CLASSES="${classes}"
  VMSCOPE_DEFAULT_RUNTIMES="${PROJECT_SOURCE_DIR}/.runtimes"
  VMSCOPE_PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/vmscope")
