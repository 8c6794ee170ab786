#include "lib/Support/Fork.h"

#include <chrono>
#include <thread>

#include <pthread.h>

namespace multiramp {

constinit std::atomic<uint32_t> processGeneration = 1;

/// A forking thread holds it, so that no new delay begins while it waits.
static constinit std::mutex turnstile;
static constinit std::atomic<int> delayingThreads = 0;
static constinit thread_local int nestedDelays = 0;

void ForkDelay::begin() {
  if (nestedDelays++ > 0)
    return;
  std::lock_guard lock(turnstile);
  ++delayingThreads;
}

void ForkDelay::end() {
  if (--nestedDelays == 0)
    --delayingThreads;
}

static void awaitOtherThreads() {
  turnstile.lock();
  while (delayingThreads > (nestedDelays > 0 ? 1 : 0))
    std::this_thread::sleep_for(std::chrono::microseconds(50));
}

static void resumeParent() { turnstile.unlock(); }

static void startChild() {
  ++processGeneration;
  turnstile.unlock();
}

[[gnu::constructor]] static void watchForks() {
  pthread_atfork(awaitOtherThreads, resumeParent, startChild);
}

} // namespace multiramp
