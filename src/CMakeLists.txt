# One static library a folder. docs/architecture.md says which may use which.
function(bbc_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cc)
  add_library(bbc_${name} STATIC ${sources})
  target_link_libraries(bbc_${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY BBC_LAYERS ${name})
  bbc_unite_by_folder(bbc_${name})
  if(name STREQUAL base)
    bbc_precompile_common_headers(bbc_base)
  else()
    target_precompile_headers(bbc_${name} REUSE_FROM bbc_base)
  endif()
endfunction()

bbc_layer(base fmt::fmt nlohmann_json::nlohmann_json
          absl::flat_hash_map absl::flat_hash_set absl::node_hash_set
          absl::inlined_vector absl::function_ref absl::cleanup absl::strings)
target_include_directories(bbc_base PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
bbc_layer(diag bbc_base)
bbc_layer(dims bbc_base)
bbc_layer(types bbc_dims)
bbc_layer(ops bbc_types)
bbc_layer(ir bbc_ops bbc_diag)
bbc_layer(bindings bbc_ops bbc_diag bbc_proto)
bbc_layer(solve bbc_ir)
bbc_layer(rules bbc_solve)
bbc_layer(onnx bbc_solve ONNX::onnx ONNX::onnx_proto Threads::Threads)
bbc_layer(compilation bbc_solve bbc_bindings)
bbc_layer(slots bbc_compilation)
bbc_layer(check bbc_slots)
bbc_layer(passes bbc_check)
bbc_layer(query bbc_passes)
bbc_layer(artifact bbc_onnx bbc_slots)
bbc_layer(report bbc_ir)
bbc_layer(driver bbc_rules bbc_query bbc_artifact bbc_report)
target_compile_definitions(bbc_driver PRIVATE BBC_VERSION="${PROJECT_VERSION}")

# The library that programs link. The two layers with public symbols pull in the others.
add_library(bbc SHARED $<TARGET_OBJECTS:bbc_driver> $<TARGET_OBJECTS:bbc_report>)
add_library(bbc::bbc ALIAS bbc)
target_link_libraries(bbc PRIVATE bbc_driver)
target_compile_features(bbc PUBLIC cxx_std_20)
target_include_directories(bbc PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(bbc PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
# A minor release may add fields to the public structs, so it gets a soname of its own.
set_target_properties(bbc PROPERTIES VERSION ${PROJECT_VERSION}
                                     SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                                     LINK_DEPENDS ${exports})
