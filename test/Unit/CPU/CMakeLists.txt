multiramp_unit_test(CPUTest
  AtomicsTest.cpp
  CodeGeneratorTest.cpp
  DotTest.cpp
  Fixture.cpp
  FloatEnvironmentTest.cpp
  HandScheduledTest.cpp
  IdiomsTest.cpp
  JITTest.cpp
  LibraryCallsTest.cpp
  LongBodyTest.cpp
  MemoryTest.cpp
  NarrowFloatsTest.cpp
  LINK MultiRampHarness MultiRampJIT)
