#ifndef MULTIRAMP_CODEGEN_JIT_CONTEXTPOOL_H
#define MULTIRAMP_CODEGEN_JIT_CONTEXTPOOL_H

#include "codegen/CPU/CodeGenerator.h"

#include "mlir/IR/MLIRContext.h"

#include <memory>
#include <mutex>
#include <vector>

namespace multiramp {

/// Loading dialects is a large part of a small compilation, so contexts are
/// reused, and LLVM's code generators with them. A context never frees a type
/// or an attribute, so it is dropped once it has seen a fair amount of source.
class ContextPool {
  struct PooledContext {
    std::unique_ptr<mlir::MLIRContext> context;
    cpu::CodeGenerators generators;
    size_t wear = 0;
  };

public:
  /// The sole use of one context.
  class Lease {
  public:
    Lease(ContextPool &pool, size_t sourceBytes);
    Lease(const Lease &) = delete;
    Lease &operator=(const Lease &) = delete;
    ~Lease();

    mlir::MLIRContext &getContext() const { return *entry.context; }
    cpu::CodeGenerators &getCodeGenerators() { return entry.generators; }

  private:
    ContextPool &pool;
    PooledContext entry;
  };

private:
  std::mutex mutex;
  std::vector<PooledContext> idle;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_JIT_CONTEXTPOOL_H
