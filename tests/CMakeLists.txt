find_package(GTest CONFIG REQUIRED)

function(bbc_test name library)
  add_executable(${name}_test ${ARGN})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name}_test PRIVATE BBC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_test PRIVATE ${library} GTest::gmock_main)
  # Optimising the tests themselves takes far longer than it saves.
  target_compile_options(${name}_test PRIVATE -O0)
  if(name STREQUAL base)
    bbc_precompile_common_headers(base_test <gmock/gmock.h> <random>)
  else()
    target_precompile_headers(${name}_test REUSE_FROM base_test)
  endif()
  bbc_unite_by_folder(${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

# One program for each folder of src, linked against that layer alone.
get_property(layers GLOBAL PROPERTY BBC_LAYERS)
foreach(layer IN LISTS layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*_test.cc)
  if(sources)
    bbc_test(${layer} bbc_${layer} ${sources})
  endif()
endforeach()

# The .cases files and the re-encoded models run through the whole pipeline.
target_link_libraries(rules_test PRIVATE bbc_driver)
target_link_libraries(onnx_test PRIVATE bbc_driver)
add_test(NAME exports COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:bbc>
                              -P ${CMAKE_CURRENT_SOURCE_DIR}/driver/exports_test.cmake)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/tiny-runtime tiny-runtime)
add_subdirectory(bench)
add_subdirectory(fuzz)
