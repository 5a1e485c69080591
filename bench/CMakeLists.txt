set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
vmscope_java_classes(vmscope_bench_programs ${classes} CallChain.java ManyClasses.java ManyMethods.java)

vmscope_jni_library(vmscope_bench_floors floors.cpp)

add_executable(vmscope-bench main.cpp commands.cpp late_attach.cpp profilers.cpp results.cpp sample_cost.cpp workload.cpp)
target_compile_options(vmscope-bench PRIVATE -O0)
target_compile_definitions(vmscope-bench PRIVATE
  VMSCOPE_BENCH_CLASSES="${classes}"
  VMSCOPE_BENCH_FLOORS="$<TARGET_FILE:vmscope_bench_floors>")
target_link_libraries(vmscope-bench PRIVATE vmscope_formats vmscope_test_support CLI11::CLI11)
add_dependencies(vmscope-bench vmscope vmscope_bench_floors vmscope_bench_programs)
