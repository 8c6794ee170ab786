#ifndef MULTIRAMP_LIB_INTERPRETER_EXECUTE_MATRIXPRODUCT_H
#define MULTIRAMP_LIB_INTERPRETER_EXECUTE_MATRIXPRODUCT_H

#include "lib/Interpreter/Execute/Executor.h"

namespace multiramp::interp {

/// Gives its result to each work-item of `party`, all of which wait at `op`, a
/// `handlers::contract`.
void multiplyMatrices(std::span<Thread> party, const Instruction &op);

} // namespace multiramp::interp

#endif // MULTIRAMP_LIB_INTERPRETER_EXECUTE_MATRIXPRODUCT_H
