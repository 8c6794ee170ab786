// What a run did to memory, as the interpreter saw it.

#ifndef MULTIRAMP_TEST_FUZZ_TRACE_H
#define MULTIRAMP_TEST_FUZZ_TRACE_H

#include "lib/Interpreter/Options.h"
#include "test/Fuzz/Case.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <optional>

namespace multiramp::fuzz {

/// Which bytes of a case's memory a run touched.
class Footprint : public interp::Observer {
public:
  /// `memory` is the copy of the case's memory that the run works on.
  Footprint(const Case &test, const std::byte *memory);

  void accessed(mlir::Operation *op, interp::AccessKind kind,
                std::span<const std::byte> element) override;

  /// Says how this run strayed, if it did: it stored where `scalar` did not, or
  /// loaded outside the stretch of a storage that `scalar` touched. A search
  /// may read on to the end of a page, and a small table is read whole.
  std::optional<std::string> findStray(const Footprint &scalar) const;

  /// The elements that all ops moved, and that vector ops did.
  int64_t elements = 0;
  int64_t elementsInLanes = 0;

private:
  const Case &test;
  const std::byte *memory;
  /// For the first byte of each element, a bit for each kind of access.
  std::vector<uint8_t> marks;
};

/// Also finds the loops in which two iterations touch one element, and at least
/// one of them writes it.
class DependenceTrace : public Footprint {
public:
  using Footprint::Footprint;

  void accessed(mlir::Operation *op, interp::AccessKind kind,
                std::span<const std::byte> element) override;
  void allocated(std::span<const std::byte> buffer) override;
  void enteredLoop(mlir::Operation *loop) override;
  void beganIteration(std::span<const int64_t> inductionValues) override;
  void leftLoop() override;

  llvm::DenseSet<mlir::Operation *> dependentLoops;
  /// Whether one of them is parallel. Atomics of one kind do not count there.
  bool hasRace = false;
  /// Whether such a loop may also differ from running in order: its accesses
  /// meet through loaded subscripts or atomics, or accumulate floats.
  bool hasUndefinedRace = false;

private:
  struct History {
    int64_t firstIteration;
    /// The kind of atomic that all accesses were, or -1.
    int atomicKind;
    bool isShared = false;
    bool isWritten = false;
    /// Whether all accesses belong to an exact accumulation.
    bool isExact = true;
    /// Whether some access is an atomic, or has loaded subscripts.
    bool isUnordered = false;
    int64_t lastReader = 0;
    /// The iterations that read the element, and then stored a float to it.
    int floatUpdates = 0;
  };
  struct ActiveLoop {
    mlir::Operation *op;
    bool isParallel;
    bool isWatched;
    int64_t iteration = 0;
    llvm::DenseMap<const std::byte *, History> elements;
  };

  void noteParallelAccess(History &history, const ActiveLoop &loop,
                          mlir::Operation *op, interp::AccessKind kind);

  std::vector<ActiveLoop> loops;
  /// By loop and access.
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::Operation *>, bool>
      unordered;
};

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_TRACE_H
