// The times of the loop nests that have run on one queue.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_PROFILE_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_PROFILE_H

#include "lib/Runtime/CPU/Abi.h"

#include "multiramp/Artifact.h"
#include "multiramp/Queue.h"

#include <map>
#include <tuple>

namespace multiramp::runtime {

/// A nest runs until the next one is entered, or the call ends.
class QueueProfile : public cpu::NestTimer {
public:
  QueueProfile();

  void beginCall(const Artifact &artifact);
  void enterNest(int64_t nest);
  void endCall();

  /// Returns the totals, slowest first, and forgets them.
  std::vector<NestTime> take();

private:
  using Clock = std::chrono::steady_clock;

  void leaveNest();

  std::map<std::tuple<std::string, uint32_t, uint32_t>, NestTime> totals;
  /// The entries of `totals` for the nests of the current call.
  std::vector<NestTime *> nests;
  NestTime *current = nullptr;
  Clock::time_point entered;
};

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_PROFILE_H
