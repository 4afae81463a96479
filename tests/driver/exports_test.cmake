# Checks that LIBRARY exports the public API and nothing else.
execute_process(COMMAND ${NM} --dynamic --defined-only --demangle --format=just-symbols ${LIBRARY}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
foreach(wanted "bbc::Compiler::Compile(" "bbc::Artifact::Load(" "typeinfo for bbc::Observer")
  string(FIND "${symbols}" "${wanted}" position)
  if(position EQUAL -1)
    message(SEND_ERROR "not exported: ${wanted}")
  endif()
endforeach()

string(REGEX MATCHALL "[^\n]+" symbols "${symbols}")
foreach(symbol IN LISTS symbols)
  string(REGEX REPLACE "^(typeinfo|typeinfo name|vtable) for " "" name "${symbol}")
  if(NOT name MATCHES "^bbc::" OR name MATCHES "^bbc::(core|proto)::")
    message(SEND_ERROR "exported but not public: ${symbol}")
  endif()
endforeach()
