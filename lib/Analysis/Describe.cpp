#include "lib/Analysis/Describe.h"

#include "lib/IR/Copies.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace multiramp;

std::string multiramp::describe(StringRef kind, Location loc) {
  std::string position = formatPosition(loc);
  if (position.empty())
    return llvm::formatv("a {0}", kind);
  return llvm::formatv("the {0} at {1}", kind, position);
}

std::string multiramp::describe(const MemoryAccess &access) {
  StringRef kind = isa<memref::AtomicRMWOp>(access.op) ? "atomic"
                   : access.writes                     ? "store"
                                                       : "load";
  return describe(kind, access.op->getLoc());
}

std::string multiramp::describeConflict(StringRef later, StringRef does,
                                        StringRef earlier, StringRef did) {
  return llvm::formatv(
      "{0} {1} an element that {2} {3} in an earlier iteration", later, does,
      earlier, did);
}

std::string multiramp::describe(const Conflict &conflict) {
  const MemoryAccess &first = *conflict.first, &second = *conflict.second;
  StringRef does = conflict.isCertain
                       ? (second.writes ? "writes" : "reads")
                       : (second.writes ? "may write" : "may read");
  return describeConflict(describe(second), does, describe(first),
                          first.writes ? "writes" : "reads");
}
