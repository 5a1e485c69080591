find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Defines the test program NAME_test from the files in tests/NAME. The other arguments are what it links.
function(vmscope_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_test ${sources})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE GTest::gtest_main GTest::gmock rapidcheck vmscope_test_support ${ARGN})
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 180 LABELS ${name} ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

add_subdirectory(support)
add_subdirectory(web)

vmscope_tests(wire vmscope_wire Threads::Threads)
vmscope_tests(os vmscope_os)
vmscope_tests(machine vmscope_machine)
vmscope_tests(model vmscope_model)
vmscope_tests(hotspot vmscope_hotspot)
vmscope_tests(formats vmscope_formats vmscope_views)
vmscope_tests(analysis vmscope_analysis)
vmscope_tests(views vmscope_views)
vmscope_tests(cli vmscope_formats nlohmann_json::nlohmann_json)
vmscope_tests(record vmscope_record vmscope_views nlohmann_json::nlohmann_json)

# These run the program itself.
foreach(tests IN ITEMS cli_test record_test)
  if(TARGET ${tests})
    add_dependencies(${tests} vmscope)
  endif()
endforeach()

target_compile_definitions(cli_test PRIVATE VMSCOPE_DEFAULT_SHARED="${PROJECT_SOURCE_DIR}/../shared")

# Libraries that test JVMs load.
vmscope_jni_library(vmscope_native_calls programs/native_calls.cpp)
target_compile_options(vmscope_native_calls PRIVATE -O2 -fno-optimize-sibling-calls)
vmscope_jni_library(vmscope_inline_oracle programs/inline_oracle.cpp)
add_dependencies(record_test vmscope_native_calls vmscope_inline_oracle)
target_compile_definitions(record_test PRIVATE
  VMSCOPE_NATIVE_CALLS="$<TARGET_FILE:vmscope_native_calls>"
  VMSCOPE_INLINE_ORACLE="$<TARGET_FILE:vmscope_inline_oracle>")

# For `asm --source`.
set_source_files_properties(record/assembly_command_test.cpp PROPERTIES
  COMPILE_DEFINITIONS VMSCOPE_PROGRAM_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}/programs")
