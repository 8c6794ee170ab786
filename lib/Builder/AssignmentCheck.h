// C++ runs the body of a loop or branch once, while it is recorded. So an
// assignment to a `Value` or an `Array` from outside it does not mean what it
// seems to, and these are refused:
//
//   Value v = x(i);                    Value s = 0.F;
//   b.when(c, [&] { v = 0.F; });       b.loop(n, [&](Value i) {
//   y(i) = v;                            s += x(i);
//                                      });
//
// The first reads the handle after the scope. The second reads it before the
// assignment, which stands for a read after it in the next iteration. Any other
// assignment is harmless, such as one that a symbol table undoes in time.

#ifndef MULTIRAMP_LIB_BUILDER_ASSIGNMENTCHECK_H
#define MULTIRAMP_LIB_BUILDER_ASSIGNMENTCHECK_H

#include "lib/Builder/HandleState.h"
#include "lib/Builder/Program.h"

#include <unordered_map>
#include <unordered_set>

namespace multiramp::recording {

/// A read that would see an assignment, whether or not `scope` had run.
struct EscapedAssignment {
  ScopeId scope;
  bool isOfArray;
};

class AssignmentCheck {
public:
  using Finding = std::optional<EscapedAssignment>;

  /// Scopes are numbered in the order in which they open, as in the `Program`.
  void open(bool isLoop);
  /// Checks what a loop has read as if it read it again, now.
  Finding close();
  Finding read(const Lineage &handle);

private:
  using State = std::shared_ptr<HandleState>;
  struct Lifetime {
    bool isLoop = false;
    ScopeId parent = functionScope;
    Tick opened = 0;
    Tick closed = UINT64_MAX;
    /// What an open loop has read through handles from outside it.
    std::vector<State> reads = {};
    /// The states that `followToEnd` has passed.
    std::unordered_set<State> followed = {};
  };
  using PendingReads = std::vector<std::pair<State, Tick>>;

  ScopeId findScope(Tick time) const;
  /// Also checks the reads that made the copies that `state` comes from.
  Finding check(PendingReads pending);
  /// Steps `state` back over each closed scope that left the handle as it was.
  Finding stepBack(State &state, Tick time, PendingReads &pending);
  /// Adds a read of what the handle in `state` held when `loop` closed.
  Finding followToEnd(const State &state, ScopeId loop, bool isClosing,
                      PendingReads &pending);

  std::deque<Lifetime> lifetimes = {Lifetime()};
  /// The innermost scope from each time on.
  std::vector<std::pair<Tick, ScopeId>> timeline = {{0, functionScope}};

  // These keep the work in proportion to the program.
  std::unordered_set<State> withCheckedSource;
  std::unordered_map<State, State> earlierEqual;
};

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_ASSIGNMENTCHECK_H
