// The executor's instruction set. Each comment names the fields of Instruction
// that the handler reads. `a[k]` is lane `k` of the value that starts at slot
// `a`, for each `k` below `lanes`.

#ifndef MULTIRAMP_LIB_INTERPRETER_EXECUTE_HANDLERS_H
#define MULTIRAMP_LIB_INTERPRETER_EXECUTE_HANDLERS_H

#include "lib/Interpreter/Execute/Program.h"

#include <string_view>
#include <type_traits>

namespace multiramp::interp::handlers {

using Signature = std::remove_pointer_t<Handler>;

//===-- Elementwise: result[k] = op(a[k], b[k], c[k]) ---------------------===//

/// These return the handler of the `arith` or `math` op of that name, or null.
/// It reads `type`, `resultType` and `flags`. A comparison has its Relation
/// bits in `immediate`.
Handler findIntegerOp(std::string_view name);
Handler findFloatOp(std::string_view name);

/// The upper half of a product, and the carry of a sum.
Signature signedHighProduct, unsignedHighProduct, carry;
/// The remainder of a flooring division.
Signature floorMod;

//===-- Moving lanes ------------------------------------------------------===//

/// result[k] = a[k]
Signature copy;
/// result[k] = frame[list[k]]
Signature permute;
/// result[k] = a[k] ? b[k] : c[k]
Signature select;
/// The bits of `a`, in elements of `type`, as `lanes` of `resultType`.
Signature repack;
/// result[k] = a[b + k], and result[b + k] = a[k]. The whole vector has
/// `immediate` lanes. A poison `b` gives poison.
Signature extractAt, insertAt;

//===-- Memory ------------------------------------------------------------===//

/// result = memref[list], and memref[list] = a.
Signature load, store;

/// result[k] = b[k] ? memref[list[k]] : a[k], and if (b[k]) memref[list[k]] =
/// a[k], in the order of the lanes. `list` has a vector for each subscript.
/// There need be no mask `b`.
Signature loadLanes, storeLanes;

/// Like `storeLanes`, but it stores what the next instruction, a scalar one,
/// makes of the old element and the lane. It then skips that instruction.
Signature updateLanes;

/// The same for the element that lies c[k] elements after memref[list], where
/// the subscripts are scalars. As in the `vector` dialect, it need only be
/// inside the buffer. `immediate` is a promised alignment in bytes, or zero: of
/// memref[list] for the first two, and of each element for the others.
Signature loadRun, storeRun, gather, scatter;

/// Copies `memref` to the memref of the same rank and sizes at `a`, in
/// row-major order.
Signature copyMemory;

/// Give `memref` the allocation and base of `a` new elements, aligned to
/// `immediate` bytes.
Signature allocateHeap, allocateStack;
Signature deallocate;
/// Gives `memref` the allocation and base of global number `immediate`.
Signature addressGlobal;
/// Notes in `result` which stack buffers exist, and frees those made since `a`.
Signature markStack, releaseStack;

//===-- Control -----------------------------------------------------------===//

/// These go `immediate` instructions on: always, or if `a` is false.
Signature jump, jumpUnless;
/// Starts `result` at the bound `a`, or jumps if that is not below `b`.
Signature beginLoop;
/// Adds the step `c` to `result` and jumps, unless that would reach `b`.
Signature repeatLoop;
/// Calls function number `immediate` on the lanes in `list`.
Signature call;
/// Returns the lanes in `list`.
Signature exit;
/// Fails with `text` unless `a` is true. The lanes in `list` fill each {}.
Signature require;
/// Fails if a lane in `list` has a taint. `text` says what they are.
Signature requireSound;
/// Prints `a` as value number `immediate` of the format `text`; or without an
/// `a`, the end of that format.
Signature print;
/// Tell the observer. `list` has the induction variables.
Signature noteLoopEntry, noteIteration, noteLoopExit;

//===-- Kernels -----------------------------------------------------------===//

/// Runs function number `immediate` on the lanes in `list`, for each work-item
/// of a[0..3) groups of the size a[3..6). Function number `b` is called before
/// each group, and returns the group's memory as further arguments.
Signature launch;
/// The work-item's answer to the Query in `immediate`.
Signature query;
/// Waits for the others of each `immediate` consecutive work-items, or for the
/// whole group if that is zero. With no lanes it is a barrier, which all of
/// them must reach. Otherwise result[k] is a[k] of number `b` among them, or
/// poison if that one never comes.
Signature exchange;
/// Waits for all of each `immediate` consecutive work-items. Each has fragments
/// of the factors in `a` and `b`, and `lanes` of the sums in `c`, all of
/// `type`. `list` has M, N and K, the lengths of `a` and `b`, and then for each
/// of the three the position in its matrix of each element of each work-item.
Signature contract;
/// Skips the next instruction, and keeps it for `runDeferred`. The lanes in
/// `list` will be its frame.
Signature defer, runDeferred;

} // namespace multiramp::interp::handlers

#endif // MULTIRAMP_LIB_INTERPRETER_EXECUTE_HANDLERS_H
