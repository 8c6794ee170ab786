multiramp_unit_test(AMDGPUTests MLIR LinkerTest.cpp LINK MultiRampJIT)
