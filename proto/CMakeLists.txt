add_library(bbc_proto STATIC bindings.proto artifact.proto)
protobuf_generate(TARGET bbc_proto IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(bbc_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bbc_proto PUBLIC protobuf::libprotobuf)
