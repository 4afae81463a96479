# Each folder compiles as one file: parsing the headers once a folder is what keeps a cold build
# short. File-local names must therefore be unique within their folder.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
# Without absolute paths in those files, checkouts can share a compiler cache.
set(CMAKE_UNITY_BUILD_RELOCATABLE ${PROJECT_IS_TOP_LEVEL})

function(bbc_unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
