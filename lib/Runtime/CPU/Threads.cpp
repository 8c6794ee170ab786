#include "lib/Runtime/CPU/Threads.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#ifdef MULTIRAMP_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace multiramp::cpu {
namespace {

/// Tells ThreadSanitizer of an order that oneTBB keeps out of its sight.
struct Handover {
#ifdef MULTIRAMP_TSAN
  void give() { __tsan_release(this); }
  void take() { __tsan_acquire(this); }
#else
  void give() {}
  void take() {}
#endif
};

class CallingThread : public ThreadPool {
public:
  void parallelFor(int64_t count, Body body, void *closure) override {
    body(closure, 0, count);
  }
};

class Arena : public ThreadPool {
public:
  explicit Arena(int threads) : arena(threads) {}

  void parallelFor(int64_t count, Body body, void *closure) override {
    using Range = tbb::blocked_range<int64_t>;
    Handover start, end;
    auto runRange = [&](const Range &range) {
      start.take();
      body(closure, range.begin(), range.end());
      end.give();
    };
    start.give();
    // Isolated, so that a thread that waits here does not start an embedder's
    // task that uses the same queue.
    arena.execute([&] {
      tbb::this_task_arena::isolate(
          [&] { tbb::parallel_for(Range(0, count), runRange); });
    });
    end.take();
  }

private:
  tbb::task_arena arena;
};

} // namespace

std::shared_ptr<ThreadPool> createThreadPool(unsigned threads) {
  if (threads != 1) {
    // oneTBB prints a warning when it is asked for more.
    size_t most = tbb::global_control::active_value(
        tbb::global_control::max_allowed_parallelism);
    threads = threads == 0 ? most : std::min<size_t>(threads, most);
  }
  if (threads == 1)
    return std::make_shared<CallingThread>();
  return std::make_shared<Arena>(threads);
}

} // namespace multiramp::cpu
