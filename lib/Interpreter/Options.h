#ifndef MULTIRAMP_LIB_INTERPRETER_OPTIONS_H
#define MULTIRAMP_LIB_INTERPRETER_OPTIONS_H

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace mlir {
class Operation;
} // namespace mlir

namespace multiramp::interp {

enum class AccessKind : uint8_t { Read, Write };

/// Hears what a running program does, in program order.
class Observer {
public:
  virtual ~Observer() = default;

  /// Called once for each element, and never for an inactive lane.
  virtual void accessed(mlir::Operation * /*op*/, AccessKind /*kind*/,
                        std::span<const std::byte> /*element*/) {}

  /// A new buffer. Its addresses may have belonged to an earlier one.
  virtual void allocated(std::span<const std::byte> /*buffer*/) {}

  /// These three bracket each counted loop and the iterations of its body.
  virtual void enteredLoop(mlir::Operation * /*loop*/) {}
  virtual void beganIteration(std::span<const int64_t> /*inductionValues*/) {}
  virtual void leftLoop() {}
};

struct Options {
  Observer *observer = nullptr;
  /// The run fails once its loops have run this many iterations in all.
  uint64_t iterationLimit = UINT64_MAX;

  // The device that `gpu.launch_func` seems to run on. Both are at least 1.
  int64_t subgroupSize = 32;
  int64_t maxGroupsOnAxis = 65535;

  /// The IR has been through the passes that define wide shifts, casts out of
  /// range and memory that was never written. Any that remain give poison, as
  /// they will in LLVM.
  bool isLowered = false;

  /// Receives the text of each `gpu.printf`, which is otherwise dropped.
  void (*print)(std::string_view text) = nullptr;
};

} // namespace multiramp::interp

#endif // MULTIRAMP_LIB_INTERPRETER_OPTIONS_H
