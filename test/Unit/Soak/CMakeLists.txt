multiramp_unit_test(SoakTest SoakTest.cpp LINK MultiRampJIT)
