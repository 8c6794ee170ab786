/* The whole C API. Core.h has the rules that all of it follows. */

#ifndef MULTIRAMP_C_MULTIRAMP_H
#define MULTIRAMP_C_MULTIRAMP_H

#include "multiramp-c/Artifact.h"
#include "multiramp-c/Builder.h"
#include "multiramp-c/Core.h"
#include "multiramp-c/Device.h"
#include "multiramp-c/JIT.h"
#include "multiramp-c/Queue.h"

#endif /* MULTIRAMP_C_MULTIRAMP_H */
