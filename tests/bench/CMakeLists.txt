find_package(benchmark CONFIG REQUIRED)

add_executable(bbc_bench EXCLUDE_FROM_ALL passes_bench.cc)
target_link_libraries(bbc_bench PRIVATE bbc_driver benchmark::benchmark)
