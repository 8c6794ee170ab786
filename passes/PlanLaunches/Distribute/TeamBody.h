// Scalar code, as a team runs it. Every member repeats what only computes and
// loads, so all have every value. The first member alone runs what writes. The
// loops that are `shared` are dealt out, and barriers order the accesses of
// different members.

#ifndef MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_TEAMBODY_H
#define MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_TEAMBODY_H

#include "lib/Analysis/Sharing.h"
#include "passes/PlanLaunches/Distribute/Team.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <list>

namespace multiramp::plan {

struct TeamShape {
  /// The launch whose points the teams run; null for a lone team.
  mlir::scf::ForOp launch;
  /// A group has only one team.
  bool isWholeGroup;
  bool alternates;
};

class TeamBody {
public:
  /// `ops` are in order, and in one block.
  TeamBody(llvm::ArrayRef<mlir::Operation *> ops, const TeamShape &shape,
           const Machine &machine);

  /// Whether some loop is proved shareable, and a team can run the rest.
  bool isFeasible() const { return isSupported && !shared.empty(); }

  struct SharedLoop {
    Sharing sharing;
    IndexAnalysis *analysis;
  };
  const llvm::MapVector<mlir::Operation *, SharedLoop> &getSharedLoops() const {
    return shared;
  }

  /// The memory that all members must see. `emit` needs it in `mapping`.
  llvm::ArrayRef<mlir::memref::AllocaOp> getAllocations() const {
    return allocations;
  }

  /// Where `isActive` is false, the team has no point, and only takes part in
  /// the group's barriers and shuffles.
  void emit(Team &team, mlir::IRMapping &mapping, mlir::Value isActive) const;

private:
  class Emitter;

  bool isUniform(mlir::Value value) const;
  void findSharedLoops(mlir::Operation *op);
  void planOp(mlir::Operation *op);

  llvm::SmallVector<mlir::Operation *> ops;
  TeamShape shape;
  const Machine &machine;
  std::list<Nest> nests;
  llvm::MapVector<mlir::Operation *, SharedLoop> shared;
  /// The loops and branches around those.
  llvm::DenseSet<mlir::Operation *> entered;
  llvm::SmallVector<mlir::memref::AllocaOp> allocations;
  int64_t localBytes = 0;
  bool isSupported = true;
};

} // namespace multiramp::plan

#endif // MULTIRAMP_PASSES_PLANLAUNCHES_DISTRIBUTE_TEAMBODY_H
