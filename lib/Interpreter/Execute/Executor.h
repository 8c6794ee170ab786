#ifndef MULTIRAMP_LIB_INTERPRETER_EXECUTE_EXECUTOR_H
#define MULTIRAMP_LIB_INTERPRETER_EXECUTE_EXECUTOR_H

#include "lib/Interpreter/Execute/Heap.h"

#include <array>
#include <optional>

namespace llvm {
class Twine;
} // namespace llvm

namespace multiramp::interp {

/// The mistake that ended a run.
struct Trap {
  Site site = 0;
  std::string message;
  /// Of the value at fault, if it was tainted.
  Taint taint = 0;
};

/// What a work-item can ask about its place. The first four have x, y and z.
enum Query : uint8_t {
  LocalId = 0,
  GroupId = 3,
  LocalSize = 6,
  GroupCount = 9,
  /// With x varying fastest.
  LinearLocalId = 12,
  QueryCount
};

/// A call stack: the host's, or a work-item's.
class Thread {
public:
  void start(const Function &function, std::span<const Lane> arguments);
  /// Enters `callee`, with the lanes that `call` lists as its arguments.
  void push(const Function &callee, const Instruction &call);
  /// Leaves a function, and hands over the lanes that `exit` lists.
  void pop(const Instruction &exit);

  Lane *frame() { return lanes.data() + calls.back().base; }
  size_t depth() const { return calls.size(); }
  size_t lanesInUse() const { return calls.back().end; }

  /// Where it goes on from. Null once it has finished.
  const Instruction *next = nullptr;
  /// The live `memref.alloca` buffers, oldest first.
  std::vector<int64_t> stackBuffers;
  std::array<int64_t, QueryCount> place = {};
  /// What the outermost function returned.
  std::vector<Lane> results;
  /// The instructions that it has put off, each with its own frame.
  std::vector<std::pair<const Instruction *, std::vector<Lane>>> deferred;

private:
  struct Activation {
    const Instruction *call;
    size_t base;
    size_t end;
  };

  void enter(const Function &function, const Instruction *call);

  std::vector<Activation> calls;
  std::vector<Lane> lanes;
};

/// The state of one run.
class Executor {
public:
  /// Why a handler returned null.
  enum class Stop : uint8_t { ChangedFrame, Waiting, Finished, Faulted };

  Executor(const DecodedProgram &program, const Options &options)
      : program(program), observer(options.observer), print(options.print),
        iterationsLeft(options.iterationLimit) {}

  /// Calls the entry. Without a result, `fault()` says what went wrong.
  std::optional<std::vector<Lane>> run(std::span<const Lane> arguments);
  const Trap &fault() const { return firstFault; }

  /// Runs `thread` until it finishes, faults or has to wait for others.
  Stop resume(Thread &thread);
  Thread &thread() { return *current; }

  // A handler returns the value of one of these.
  std::nullptr_t stop(Stop why) {
    reason = why;
    return nullptr;
  }
  [[gnu::cold]] std::nullptr_t fail(Site site, const llvm::Twine &message);
  /// Reports that `what`, such as "a subscript", has a taint.
  [[gnu::cold]] std::nullptr_t failTainted(Site site, std::string_view what,
                                           Taint taint);
  const Instruction *jumpBack(const Instruction &jump) {
    if (iterationsLeft-- == 0)
      return failOutOfIterations(jump.site);
    return &jump + jump.immediate;
  }

  Allocation *allocate(Site site, const Heap::Request &request);
  /// Frees a thread's stack buffers, except the first `keep`.
  void releaseStack(Thread &thread, size_t keep);

  const DecodedProgram &program;
  Observer *const observer;
  void (*const print)(std::string_view text);
  Heap heap;
  /// The allocation of each of the program's globals.
  std::vector<int64_t> globals;

private:
  bool createGlobals();
  [[gnu::cold]] std::nullptr_t failOutOfIterations(Site site);

  Thread *current = nullptr;
  Stop reason = Stop::Finished;
  uint64_t iterationsLeft;
  Trap firstFault;
};

} // namespace multiramp::interp

#endif // MULTIRAMP_LIB_INTERPRETER_EXECUTE_EXECUTOR_H
