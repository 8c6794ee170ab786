find_package(fmt REQUIRED)

multiramp_library(MultiRampSupport
  Errors.cpp
  Files.cpp
  Numbers.cpp
  LINK fmt::fmt)
