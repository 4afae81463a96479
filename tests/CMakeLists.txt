find_package(GTest CONFIG REQUIRED)

# One program for each folder of src, linked against that layer alone.
foreach(layer base diag dims types ir bindings solve rules onnx passes report driver)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*_test.cc)
  if(sources)
    add_executable(${layer}_test ${sources})
    target_include_directories(${layer}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_definitions(${layer}_test PRIVATE BBC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${layer}_test PRIVATE bbc_${layer} GTest::gmock_main)
    bbc_unite_by_folder(${layer}_test)
    add_test(NAME ${layer} COMMAND ${layer}_test --gtest_brief=1)
  endif()
endforeach()

# The .cases files run through the whole pipeline.
target_link_libraries(rules_test PRIVATE bbc_driver)
add_test(NAME exports COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:bbc>
                              -P ${CMAKE_CURRENT_SOURCE_DIR}/driver/exports_test.cmake)

add_subdirectory(bench)
add_subdirectory(fuzz)
