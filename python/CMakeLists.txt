# The Python module. It is a project of its own, which sees bbc as any other program does.
# tools/packaging/backend.py gives it a finished build in bbc_DIR.
cmake_minimum_required(VERSION 3.25)
project(bbc_python LANGUAGES CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(bbc CONFIG REQUIRED)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cc)
# The domain keeps it apart from other modules of nanobind's, which use another C++ runtime.
nanobind_add_module(_core NB_DOMAIN bbc NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE bbc::bbc)
target_compile_options(_core PRIVATE -Wall -Wextra -Wno-missing-field-initializers -Werror)
target_link_options(_core PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/binding/exports.map)

install(TARGETS _core DESTINATION bbc)
set(licences ${SKBUILD_METADATA_DIR}/licenses)
file(GLOB nanobind_licence ${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${nanobind_licence} DESTINATION ${licences}/nanobind)
# nanobind includes this library, whose licence is only in its headers.
file(READ ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h header)
string(FIND "${header}" "#ifndef" length)
string(SUBSTRING "${header}" 0 ${length} robin_map_licence)
file(WRITE ${PROJECT_BINARY_DIR}/LICENSE "${robin_map_licence}")
install(FILES ${PROJECT_BINARY_DIR}/LICENSE DESTINATION ${licences}/robin-map)
install(CODE "execute_process(
  COMMAND [[${Python_EXECUTABLE}]] -m tools.packaging.wheel [[${bbc_DIR}]]
          \"\${CMAKE_INSTALL_PREFIX}/bbc/$<TARGET_FILE_NAME:_core>\"
          [[${SKBUILD_SCRIPTS_DIR}]] [[${licences}]]
  WORKING_DIRECTORY [[${PROJECT_SOURCE_DIR}/..]] COMMAND_ERROR_IS_FATAL ANY)")
