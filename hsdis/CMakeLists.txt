# The two sources are compiled again: the library of their layer is not position-independent, and may be sanitized.
set(machine ${PROJECT_SOURCE_DIR}/src/machine/x86_64)
add_library(vmscope_hsdis MODULE plugin.cpp ${machine}/assembly_text.cpp ${machine}/spelling.cpp)
vmscope_include_root(machine machine_root)
target_include_directories(vmscope_hsdis PRIVATE ${machine_root})
target_link_libraries(vmscope_hsdis PRIVATE ${ZYDIS_LIBRARY})
set_target_properties(vmscope_hsdis PROPERTIES
  PREFIX ""
  OUTPUT_NAME hsdis-amd64
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/vmscope
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
# A JDK may bring an older C++ runtime of its own, so ours is linked in, and hidden.
target_link_options(vmscope_hsdis PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--gc-sections,-z,defs,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(vmscope vmscope_hsdis)
