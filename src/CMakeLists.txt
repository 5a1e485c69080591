pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)

# From the bottom layer up. Each one sees only what it names here.
add_library(vmscope_wire INTERFACE)
vmscope_include_root(wire wire_root)
target_include_directories(vmscope_wire INTERFACE ${wire_root})

vmscope_layer(os fmt::fmt Boost::headers)
vmscope_layer(machine vmscope_os PkgConfig::elfutils ${ZYDIS_LIBRARY})
vmscope_layer(model vmscope_os)
vmscope_layer(hotspot vmscope_model vmscope_machine)
vmscope_layer(formats vmscope_model nlohmann_json::nlohmann_json PkgConfig::minizip PkgConfig::zstd ZLIB::ZLIB)
vmscope_layer(analysis vmscope_hotspot)
vmscope_layer(record vmscope_analysis vmscope_formats vmscope_hotspot vmscope_wire Threads::Threads)
vmscope_layer(views vmscope_analysis nlohmann_json::nlohmann_json ZLIB::ZLIB)
vmscope_layer(cli vmscope_views vmscope_record CLI11::CLI11)

# CLI11 is most of this layer's build time, and none of the program's run time.
target_precompile_headers(vmscope_cli PRIVATE <CLI/CLI.hpp>)
target_compile_options(vmscope_cli PRIVATE -O1)
target_compile_definitions(vmscope_cli PRIVATE VMSCOPE_VERSION="${PROJECT_VERSION}")

add_executable(vmscope main.cpp)
target_link_libraries(vmscope PRIVATE vmscope_cli)

include(${PROJECT_SOURCE_DIR}/cmake/web.cmake)

# GCC 12 sees a read past the end in boost::container::small_vector's move, where there is none.
target_compile_options(vmscope_hotspot PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)
