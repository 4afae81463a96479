# Protobuf registers each file for the whole process, and aborts if a program has one of the same
# name. So these are compiled from a folder named for bbc.
add_library(bbc_proto STATIC)
foreach(file bindings.proto artifact.proto)
  configure_file(${file} bbc/${file} COPYONLY)
  target_sources(bbc_proto PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/bbc/${file})
endforeach()
protobuf_generate(TARGET bbc_proto IMPORT_DIRS ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(bbc_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bbc_proto PUBLIC protobuf::libprotobuf)
