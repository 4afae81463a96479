add_library(bbc_fuzz_targets STATIC targets.cc)
target_include_directories(bbc_fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bbc_fuzz_targets PUBLIC bbc_driver)

file(GLOB sources CONFIGURE_DEPENDS *_test.cc)
bbc_test(fuzz bbc_fuzz_targets ${sources})

# Always compiled, so that it is linted and cannot go stale.
add_library(bbc_fuzzer OBJECT fuzzer.cc mutate_model.cc)
target_link_libraries(bbc_fuzzer PUBLIC bbc_fuzz_targets)
if(BBC_FUZZ)
  add_executable(bbc_fuzz)
  target_link_libraries(bbc_fuzz PRIVATE bbc_fuzzer)
  target_link_options(bbc_fuzz PRIVATE -fsanitize=fuzzer)
endif()
