// A launch is a job with one seat for each thread. The caller takes seat 0, and
// every thread on the job offers free seats to idle workers, so that waking
// them takes logarithmic time. A seat comes with a share of the range. Seat n
// prefers worker n, so a repeated launch finds its data in the same caches. A
// thread that has finished its share helps with the others, and so the job
// needs no worker: the caller alone can run all of it.
//
// oneTBB and the OpenMP runtimes end the process when they cannot start a
// thread, which is why none of them is used here.

#include "lib/Runtime/CPU/Threads.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

namespace multiramp::cpu {
namespace {

constexpr unsigned kMaxThreads = CPU_SETSIZE;
constexpr size_t kCacheLineBytes = 64;

/// Linux refuses a mask that is too small for the resources, and supports 8,192
/// cores.
using CoreMask = std::array<cpu_set_t, 8192 / CPU_SETSIZE>;

/// That of the main thread. It is empty if the system does not tell.
CoreMask getProcessCores() {
  CoreMask mask = {};
  sched_getaffinity(getpid(), sizeof mask, mask.data());
  return mask;
}

/// Spins for a while before it sleeps, since launches tend to follow each other
/// sooner than a thread can be woken. POSIX allows a semaphore to be destroyed
/// as soon as a wait for it returns.
void awaitPost(sem_t &semaphore) {
  using SpinClock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds spinTime(200);
  constexpr int triesBetweenYields = 256;
  for (auto end = SpinClock::now() + spinTime; SpinClock::now() < end;
       sched_yield())
    for (int n = 0; n < triesBetweenYields; ++n)
      if (sem_trywait(&semaphore) == 0)
        return;
  // Only a signal makes it fail.
  while (sem_wait(&semaphore) != 0) {
  }
}

/// One call of `parallelFor`. It lies on the caller's stack.
class Job {
public:
  Job(int64_t count, ThreadPool::Body body, void *closure, unsigned threads,
      unsigned cores);
  Job(const Job &) = delete;
  ~Job() { sem_destroy(&finished); }

  /// Runs the job as its caller, and waits for the workers that took part.
  void run();
  /// Runs ranges until none is left.
  void work(unsigned seat);
  /// A worker's last use of the job.
  void leave() {
    if (--participants == 0)
      sem_post(&finished);
  }

private:
  struct alignas(kCacheLineBytes) Share {
    std::atomic<int64_t> next;
    int64_t end;
  };

  void recruit();
  bool offerSeat(unsigned seat);

  const ThreadPool::Body body;
  void *const closure;
  const unsigned seats;
  /// The job may use the workers from 1 up to, but not including, this.
  const unsigned cores;
  /// Beyond this many seats, several have one share.
  std::array<Share, 64> shares;
  const unsigned shareCount = std::min<size_t>(seats, shares.size());
  std::atomic<unsigned> takenSeats = 1;
  /// The caller, the workers on the job, and those that have an offer.
  std::atomic<unsigned> participants = 1;
  sem_t finished;
};

/// A thread that lives as long as the process.
class alignas(kCacheLineBytes) Worker {
public:
  /// Starts the thread unless it exists. False if the system refuses.
  bool start() {
    if (!change(kAbsent, kBusy))
      return true;
    sem_init(&offered, /*pshared=*/0, 0);
    pthread_t thread;
    if (pthread_create(&thread, nullptr, serve, this) != 0) {
      state = kAbsent;
      return false;
    }
    pthread_detach(thread);
    state = kIdle;
    return true;
  }

  /// False unless the worker is idle.
  bool offer(Job &job, unsigned seat) {
    if (!change(kIdle, kBusy))
      return false;
    offeredSeat = seat;
    state = reinterpret_cast<uintptr_t>(&job);
    sem_post(&offered);
    return true;
  }

  /// True if the worker had an offer of `job` that it had not yet accepted.
  bool withdraw(Job &job) {
    return change(reinterpret_cast<uintptr_t>(&job), kIdle);
  }

  /// For a forked child, which lacks the thread.
  void forget() {
    // A write would copy the page.
    if (state != kAbsent)
      state = kAbsent;
  }

private:
  /// Any other state is the address of a job that is on offer.
  enum : uint8_t { kAbsent, kIdle, kBusy };

  /// It reads first, so that polling does not take the cache line away.
  bool change(uintptr_t from, uintptr_t to) {
    return state == from && state.compare_exchange_strong(from, to);
  }

  [[noreturn]] static void *serve(void *worker) {
    Worker &self = *static_cast<Worker *>(worker);
    // The thread that started this one may be pinned to a core.
    CoreMask mask = getProcessCores();
    sched_setaffinity(/*pid=*/0, sizeof mask, mask.data());
    while (true) {
      awaitPost(self.offered);
      uintptr_t offer = self.state;
      if (offer <= kBusy || !self.change(offer, kBusy))
        continue;
      Job &job = *reinterpret_cast<Job *>(offer);
      job.work(self.offeredSeat);
      // In this order, so that the caller's next launch finds the worker idle.
      self.state = kIdle;
      job.leave();
    }
  }

  std::atomic<uintptr_t> state = kAbsent;
  unsigned offeredSeat = 0;
  sem_t offered = {};
};

/// The first stands for the caller, and is never started.
constinit std::array<Worker, kMaxThreads> workers;

[[gnu::constructor]] void forgetWorkersInChildren() {
  pthread_atfork(nullptr, nullptr,
                 [] { std::ranges::for_each(workers, &Worker::forget); });
}

Job::Job(int64_t count, ThreadPool::Body body, void *closure, unsigned threads,
         unsigned cores)
    : body(body), closure(closure), seats(std::min<int64_t>(threads, count)),
      cores(cores) {
  sem_init(&finished, /*pshared=*/0, 0);
  int64_t end = 0;
  for (unsigned n = 0; n < shareCount; ++n) {
    shares[n].next.store(end, std::memory_order_relaxed);
    end += count / shareCount + (n < count % shareCount ? 1 : 0);
    shares[n].end = end;
  }
}

void Job::run() {
  work(/*seat=*/0);
  // A worker that is slow to wake is not waited for.
  for (unsigned n = 1; n < cores && participants > 1; ++n)
    if (workers[n].withdraw(*this))
      --participants;
  if (--participants > 0)
    awaitPost(finished);
}

void Job::work(unsigned seat) {
  for (unsigned n = 0; n < shareCount; ++n) {
    Share &share = shares[(seat + n) % shareCount];
    for (int64_t first = share.next; first < share.end; first = share.next) {
      // Ranges shrink towards the end of a share, so that threads end together.
      int64_t end = first + std::max<int64_t>((share.end - first) / 4, 1);
      if (!share.next.compare_exchange_weak(first, end))
        continue;
      // Workers that were on another job may have come free.
      recruit();
      body(closure, first, end);
    }
  }
}

void Job::recruit() {
  constexpr int fanOut = 2;
  for (int n = 0; n < fanOut; ++n) {
    unsigned seat = takenSeats;
    do {
      if (seat == seats)
        return;
    } while (!takenSeats.compare_exchange_weak(seat, seat + 1));
    if (!offerSeat(seat))
      return;
  }
}

/// If every worker is busy, the seat is free again afterwards.
bool Job::offerSeat(unsigned seat) {
  ++participants;
  bool canStart = true;
  for (unsigned n = 0; n < cores - 1; ++n) {
    Worker &worker = workers[1 + (seat - 1 + n) % (cores - 1)];
    canStart = canStart && worker.start();
    if (worker.offer(*this, seat))
      return true;
  }
  --participants;
  // A refusal takes the system a while, so the seat then stays empty.
  if (canStart)
    --takenSeats;
  return false;
}

class SharedWorkers : public ThreadPool {
public:
  SharedWorkers(unsigned threads, unsigned cores)
      : threads(threads), cores(cores) {}

  void parallelFor(int64_t count, Body body, void *closure) override {
    if (threads == 1 || count <= 1)
      body(closure, 0, count);
    else
      Job(count, body, closure, threads, cores).run();
  }

private:
  unsigned threads;
  unsigned cores;
};

} // namespace

unsigned countCores() {
  CoreMask mask = getProcessCores();
  return std::max(CPU_COUNT_S(sizeof mask, mask.data()), 1);
}

std::shared_ptr<ThreadPool> createThreadPool(unsigned threads, unsigned cores) {
  cores = std::min(cores, kMaxThreads);
  return std::make_shared<SharedWorkers>(
      threads == 0 ? cores : std::min(threads, cores), cores);
}

} // namespace multiramp::cpu
