# Programs built on the library.
find_package(CLI11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bbc/*.cc)
add_executable(bbc_cli ${sources})
set_target_properties(bbc_cli PROPERTIES OUTPUT_NAME bbc)
target_link_libraries(bbc_cli PRIVATE bbc_driver CLI11::CLI11 fmt::fmt Threads::Threads)
# Each symbol is looked up in the direct dependencies first, so a short list starts faster.
target_link_options(bbc_cli PRIVATE LINKER:--as-needed)
# CLI11 is slow to compile, so its one user builds beside the rest.
set_source_files_properties(bbc/arguments.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
