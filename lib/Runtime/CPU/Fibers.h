// Runs the work-items of a group side by side on one thread, so that they can
// meet at barriers.

#ifndef MULTIRAMP_LIB_RUNTIME_CPU_FIBERS_H
#define MULTIRAMP_LIB_RUNTIME_CPU_FIBERS_H

#include "lib/Runtime/CPU/Abi.h"
#include "lib/Support/Fork.h"
#include "multiramp/Result.h"

#include <memory>
#include <vector>

namespace multiramp::cpu {

/// A stack for each work-item of a group.
class FiberTeam {
public:
  static Result<std::unique_ptr<FiberTeam>> create(size_t items);
  ~FiberTeam();

  size_t size() const;
  /// Runs each work-item of `group`, which has at most `size()`, to its end.
  void run(GridEntry entry, const void *arguments, const WorkItems &group);

private:
  struct Fiber;
  FiberTeam(std::byte *stacks, size_t items);

  std::byte *stacks;
  std::vector<Fiber> fibers;
};

/// Keeps teams between launches, since mapping their stacks is slow. Any thread
/// may use it.
class FiberPool {
public:
  /// The most stacks that one launch may use and that the pool keeps. Each
  /// takes two of the 65,530 mappings that Linux allows a process by default.
  static constexpr size_t kMaxStacks = 8192;

  Result<std::unique_ptr<FiberTeam>> take(size_t items);
  void giveBack(std::unique_ptr<FiberTeam> team);

private:
  ForkSafeMutex mutex;
  /// Oldest first.
  std::vector<std::unique_ptr<FiberTeam>> idle;
  size_t idleStacks = 0;
};

} // namespace multiramp::cpu

#endif // MULTIRAMP_LIB_RUNTIME_CPU_FIBERS_H
