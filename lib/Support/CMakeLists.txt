find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

multiramp_library(MultiRampSupport
  Errors.cpp
  Files.cpp
  Fork.cpp
  Numbers.cpp
  PrintFormat.cpp
  SharedBytes.cpp
  LINK fmt::fmt Threads::Threads)
