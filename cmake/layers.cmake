# Linked by every target that may run under sanitizers. The agent may not: a JVM has no sanitizer runtime.
add_library(vmscope_sanitizers INTERFACE)
if(VMSCOPE_SANITIZE)
  target_compile_options(vmscope_sanitizers INTERFACE
    -fsanitize=${VMSCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(vmscope_sanitizers INTERFACE -fsanitize=${VMSCOPE_SANITIZE})
endif()

# Returns a folder from which src/NAME, and no other layer, can be included as "NAME/header.h".
# A layer therefore cannot include one that it does not link.
function(vmscope_include_root name result)
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${name} ${root}/${name} SYMBOLIC)
  set(${result} ${root} PARENT_SCOPE)
endfunction()

# Defines the library vmscope_NAME from src/NAME. The other arguments are what it may use.
function(vmscope_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.h)
  add_library(vmscope_${name} STATIC ${sources})
  set_target_properties(vmscope_${name} PROPERTIES LINKER_LANGUAGE CXX)
  vmscope_include_root(${name} root)
  target_include_directories(vmscope_${name} PUBLIC ${root})
  target_link_libraries(vmscope_${name} PUBLIC vmscope_sanitizers ${ARGN})
endfunction()
