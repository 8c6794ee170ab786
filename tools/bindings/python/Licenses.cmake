# Collects the licences of the code in the wheel. They come from Debian's
# packages, on which `tools/dev wheel` builds the wheel that is distributed.

set(licenses ${PROJECT_BINARY_DIR}/python/licenses)

function(multiramp_carry_license name file)
  if(EXISTS ${file})
    configure_file(${file} ${licenses}/${name}.txt COPYONLY)
  else()
    message(WARNING "There is no ${file}: do not distribute this build's wheel.")
  endif()
endfunction()

multiramp_carry_license(Boost /usr/share/doc/libboost-context-dev/copyright)
multiramp_carry_license(DLPack /usr/share/doc/libdlpack-dev/copyright)
multiramp_carry_license(fmt /usr/share/doc/libfmt-dev/copyright)
multiramp_carry_license(LLVM-MLIR-LLD /usr/share/doc/llvm-22-dev/copyright)
multiramp_carry_license(SPIRV-Tools /usr/share/doc/spirv-tools/copyright)
multiramp_carry_license(Vulkan-Headers /usr/share/doc/libvulkan-dev/copyright)
multiramp_carry_license(zstd /usr/share/doc/libzstd-dev/copyright)
# Those files refer to this text.
multiramp_carry_license(Apache-2.0 /usr/share/common-licenses/Apache-2.0)
multiramp_carry_license(nanobind
  ${NB_DIR}-${nanobind_VERSION}.dist-info/licenses/LICENSE)

# nanobind's hash map has its licence only at the top of its headers.
file(READ ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h header)
string(REGEX REPLACE "\\*/.*" "*/\n" notice "${header}")
file(CONFIGURE OUTPUT ${licenses}/robin-map.txt CONTENT "${notice}" @ONLY)
