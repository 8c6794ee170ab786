multiramp_library(MultiRampBuilder
  Accesses.cpp
  Arithmetic.cpp
  Arrays.cpp
  AssignmentCheck.cpp
  Builder.cpp
  Casts.cpp
  ControlFlow.cpp
  Expressions.cpp
  HandScheduled.cpp
  Lineage.cpp
  OpTable.cpp
  Print.cpp
  Recorder.cpp
  Types.cpp
  Variables.cpp
  LINK MultiRampSupport)
