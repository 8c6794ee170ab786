// The Builder's names are also MLIR's. Its header and those for MLIR's users
// must work in either order, so this file is compiled in both.

#ifdef BUILDER_FIRST
#include "multiramp/Builder.h"
#endif

#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/ModuleSource.h"
#include "multiramp/IR/Ops.h"
#include "multiramp/Passes/ExpandMath.h"
#include "multiramp/Passes/FlattenRamps.h"
#include "multiramp/Passes/Pipeline.h"
#include "multiramp/Passes/PlanLaunches.h"
#include "multiramp/Passes/RequestLanes.h"
#include "multiramp/Passes/Simplify.h"
#include "multiramp/Passes/VectorizeLoops.h"

#ifndef BUILDER_FIRST
#include "multiramp/Builder.h"
#endif

static_assert(std::is_same_v<decltype(multiramp::RampOp().getBase().getImpl()),
                             mlir::detail::ValueImpl *>);
static_assert(
    std::is_same_v<decltype(multiramp::Builder("f").scalar<int>() + 1),
                   multiramp::Value>);
