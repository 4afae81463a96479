if(TARGET bbc::bbc)
  return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/bbcTargets.cmake)

# A package brings its own C++ library. A process has only one, so the program must load the newer
# of that and its compiler's.
block()
  cmake_path(SET bundled NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../bbc/libstdc++.so.6)
  if(EXISTS ${bundled})
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so.6
                    OUTPUT_VARIABLE own OUTPUT_STRIP_TRAILING_WHITESPACE)
    foreach(library bundled own)
      file(REAL_PATH ${${library}} file)
      string(REGEX MATCH "[0-9][0-9.]*$" ${library}_version ${file})
    endforeach()
    if(own_version VERSION_LESS bundled_version)
      set_property(TARGET bbc::bbc APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${bundled})
    endif()
  endif()
endblock()
