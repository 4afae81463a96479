# libonnx's registry builds all of its schemas at the first lookup, which takes longer than
# compiling most models. This lists the factories that its headers declare, so that schemas.cc can
# build only the schemas that a model uses.
function(bbc_list_schemas output)
  find_path(BBC_ONNX_DEFS operator_sets.h
            HINTS ${ONNX_DIR}/../../../include/onnx/defs PATH_SUFFIXES onnx/defs REQUIRED)
  file(GLOB headers ${BBC_ONNX_DEFS}/operator_sets*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(list "")
  foreach(header IN LISTS headers)
    file(READ ${header} text)
    string(REGEX MATCHALL "class ONNX_[A-Z_]+CLASS_NAME\\([^)]+\\)" classes "${text}")
    foreach(class IN LISTS classes)
      string(REGEX REPLACE "PREVIEW_[A-Z_]+\\(" "(OnnxPreview, " class "${class}")
      string(REGEX REPLACE "^[^(]+" "BBC_SCHEMA" class "${class}")
      string(APPEND list "${class}\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "${list}")
endfunction()

bbc_list_schemas(${CMAKE_CURRENT_BINARY_DIR}/generated/schema_list.inc)
target_include_directories(bbc_onnx PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
