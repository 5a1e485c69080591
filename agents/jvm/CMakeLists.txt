file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
vmscope_jni_library(vmscope_jvm_agent ${sources})
target_link_libraries(vmscope_jvm_agent PRIVATE vmscope_wire Threads::Threads)
set_target_properties(vmscope_jvm_agent PROPERTIES
  OUTPUT_NAME vmscope-jvm
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/vmscope
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(vmscope_jvm_agent PRIVATE -O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics)
# `now`: the signal handler must not enter the dynamic linker. `nodelete`: threads may be in our code when
# the JVM unloads the library.
target_link_options(vmscope_jvm_agent PRIVATE -static-libgcc LINKER:--as-needed,-z,defs,-z,now,-z,nodelete)
add_dependencies(vmscope vmscope_jvm_agent)
