# The vendors' files that some tests read. A test runs wherever its file is
# found, and may skip only elsewhere.

find_path(MULTIRAMP_CUDA_INCLUDE cuda.h HINTS ENV CUDA_PATH /usr/local/cuda
  PATH_SUFFIXES include)
find_file(MULTIRAMP_CUDA_STUB stubs/libcuda.so HINTS ${MULTIRAMP_CUDA_INCLUDE}/..
  PATH_SUFFIXES lib64 lib lib/${CMAKE_LIBRARY_ARCHITECTURE} NO_DEFAULT_PATH)
find_program(MULTIRAMP_PTXAS ptxas HINTS ENV CUDA_PATH /usr/local/cuda
  PATH_SUFFIXES bin)

# Debian's headers, of HIP 5.2, have all that we call but for one struct.
find_path(MULTIRAMP_HIP_INCLUDE hip/hip_runtime_api.h HINTS ENV ROCM_PATH /opt/rocm
  PATH_SUFFIXES include)
find_file(MULTIRAMP_ROCM_6 hip/hip_deprecated.h HINTS ${MULTIRAMP_HIP_INCLUDE}
  NO_DEFAULT_PATH)

add_library(MultiRampToolkits INTERFACE)
foreach(file CUDA_INCLUDE CUDA_STUB HIP_INCLUDE ROCM_6)
  target_compile_definitions(MultiRampToolkits INTERFACE
    MULTIRAMP_HAS_${file}=$<BOOL:${MULTIRAMP_${file}}>)
endforeach()
