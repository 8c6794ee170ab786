// The C++ value behind each handle that several files use.

#ifndef MULTIRAMP_CODEGEN_CAPI_HANDLES_H
#define MULTIRAMP_CODEGEN_CAPI_HANDLES_H

#include "codegen/CAPI/Boundary.h"
#include "multiramp-c/JIT.h"
#include "multiramp/Device.h"
#include "multiramp/Source.h"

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

#endif // MULTIRAMP_CODEGEN_CAPI_HANDLES_H
