# One folder for each target, and for what targets share.
add_subdirectory(Common)
add_subdirectory(GPU)
add_subdirectory(CPU)
add_subdirectory(AMDGPU)
add_subdirectory(NVVM)
add_subdirectory(SPIRV)
add_subdirectory(JIT)
