// Includes everything that a program needs to load and run kernels.

#ifndef MULTIRAMP_RUNTIME_H
#define MULTIRAMP_RUNTIME_H

#include "multiramp/Artifact.h"
#include "multiramp/Buffer.h"
#include "multiramp/Device.h"
#include "multiramp/Event.h"
#include "multiramp/Kernel.h"
#include "multiramp/Queue.h"

#endif // MULTIRAMP_RUNTIME_H
