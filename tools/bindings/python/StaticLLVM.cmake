# multiramp_link_with_static_llvm(TARGET LIBRARIES...)
#
# Links our static libraries to the archives of LLVM and MLIR, instead of to
# their shared libraries. Even MLIR's static targets name the shared LLVM as a
# dependency, so all archives are given as files, in one group.
function(multiramp_link_with_static_llvm target)
  multiramp_find_parts(parts "${ARGN}")
  add_dependencies(${target} ${parts})
  list(TRANSFORM parts REPLACE ".+" "$<TARGET_FILE:\\0>")

  file(GLOB archives ${LLVM_LIBRARY_DIR}/liblld*.a ${LLVM_LIBRARY_DIR}/libMLIR*.a
    ${LLVM_LIBRARY_DIR}/libLLVM*.a)
  list(JOIN parts , parts)
  list(JOIN archives , archives)
  find_package(Boost REQUIRED CONFIG COMPONENTS context)
  find_package(fmt REQUIRED)
  find_package(SPIRV-Tools REQUIRED CONFIG)
  target_link_libraries(${target} PRIVATE "$<LINK_GROUP:RESCAN,${parts},${archives}>"
    Boost::context fmt::fmt SPIRV-Tools-static ZLIB::ZLIB zstd::libzstd_shared)

  # LLD registers every target of LLVM. Empty functions in place of those that we
  # never compile for keep their code out.
  set(unused ${LLVM_TARGETS_TO_BUILD})
  list(REMOVE_ITEM unused AArch64 AMDGPU NVPTX X86)
  set(text "")
  foreach(name ${unused})
    foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser Disassembler)
      string(APPEND text "extern \"C\" void LLVMInitialize${name}${part}() {}\n")
    endforeach()
  endforeach()
  # Only link-time optimization calls it, and LLD is never given bitcode.
  string(APPEND text "void getPollyPluginInfo() { __builtin_trap(); }\n")
  file(CONFIGURE OUTPUT UnusedTargets.cpp CONTENT "${text}")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/UnusedTargets.cpp)
endfunction()
