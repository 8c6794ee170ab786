# cmake --install, and the .deb that CPack makes of the same files.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/MultiRamp)
get_property(public_targets GLOBAL PROPERTY MULTIRAMP_PUBLIC_TARGETS)
install(TARGETS ${public_targets} EXPORT MultiRampTargets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT MultiRampTargets NAMESPACE MultiRamp:: DESTINATION ${package_dir})

configure_file(${CMAKE_CURRENT_LIST_DIR}/MultiRampConfig.cmake.in
  MultiRampConfig.cmake @ONLY)
write_basic_package_version_file(MultiRampConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/MultiRampConfig.cmake
  ${PROJECT_BINARY_DIR}/MultiRampConfigVersion.cmake
  DESTINATION ${package_dir})

install(DIRECTORY include/multiramp TYPE INCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN __pycache__ EXCLUDE)

if(MULTIRAMP_BUILD_COMPILER)
  install(DIRECTORY include/multiramp-c TYPE INCLUDE)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/include/multiramp TYPE INCLUDE
    FILES_MATCHING PATTERN *.h.inc)
  install(TARGETS MultiRampPlugin DESTINATION ${CMAKE_INSTALL_LIBDIR})

  # Paths are relative to the file, so that the tree can move.
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
    BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE lib_to_include)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/multiramp.pc.in multiramp.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/multiramp.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The MultiRamp project")
set(CPACK_PACKAGE_DESCRIPTION
  "Turns scalar loop nests into vector kernels for CPUs and GPUs, and runs them.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Drivers are opened at run time, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libvulkan1)
if(MULTIRAMP_BUILD_COMPILER)
  set(CPACK_DEBIAN_PACKAGE_NAME multiramp)
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS multiramp-runtime)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libmlir-22-dev, llvm-22-dev, mlir-22-tools")
else()
  set(CPACK_DEBIAN_PACKAGE_NAME multiramp-runtime)
endif()
include(CPack)
