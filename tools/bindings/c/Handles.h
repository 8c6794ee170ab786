// The C++ value behind each handle that several files use.

#ifndef MULTIRAMP_TOOLS_BINDINGS_C_HANDLES_H
#define MULTIRAMP_TOOLS_BINDINGS_C_HANDLES_H

#include "multiramp-c/JIT.h"
#include "multiramp/Device.h"
#include "multiramp/Source.h"
#include "tools/bindings/c/Boundary.h"

#define MULTIRAMP_HANDLE(Name, Type)                                           \
  template <>                                                                  \
  struct multiramp::capi::Handle<Name> {                                       \
    using Value = Type;                                                        \
  }

MULTIRAMP_HANDLE(MrArtifact, multiramp::Artifact);
MULTIRAMP_HANDLE(MrBuffer, multiramp::Buffer);
MULTIRAMP_HANDLE(MrBytes, std::string);
MULTIRAMP_HANDLE(MrDevice, multiramp::Device);
MULTIRAMP_HANDLE(MrKernel, multiramp::Kernel);
MULTIRAMP_HANDLE(MrSource, multiramp::Source);

#endif // MULTIRAMP_TOOLS_BINDINGS_C_HANDLES_H
