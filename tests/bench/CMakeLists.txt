find_package(benchmark CONFIG REQUIRED)

add_executable(bbc_bench EXCLUDE_FROM_ALL passes_bench.cc)
target_link_libraries(bbc_bench PRIVATE bbc_driver benchmark::benchmark)

add_executable(bbc_planning_bench EXCLUDE_FROM_ALL planning_bench.cc)
target_link_libraries(bbc_planning_bench PRIVATE bbc::bbc benchmark::benchmark)
add_dependencies(bbc_bench bbc_planning_bench)
