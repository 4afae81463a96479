include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# An install finds its dependencies where the build did. tools/packaging bundles them instead.
set_target_properties(bbc bbc_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS bbc_cli)
install(TARGETS bbc EXPORT bbc INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/bbc TYPE INCLUDE)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bbc)
install(EXPORT bbc NAMESPACE bbc:: FILE bbcTargets.cmake DESTINATION ${config_dir})
# So that the build folder is a package too, which python/ links.
export(EXPORT bbc NAMESPACE bbc:: FILE bbcTargets.cmake)
write_basic_package_version_file(bbcConfigVersion.cmake COMPATIBILITY SameMajorVersion)
get_filename_component(dependency_dir ${ONNX_DIR}/../.. ABSOLUTE)
configure_file(cmake/bbcConfig.cmake.in bbcConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/bbcConfig.cmake ${PROJECT_BINARY_DIR}/bbcConfigVersion.cmake
        DESTINATION ${config_dir})
