#include "lib/Runtime/Common/Profile.h"

#include <algorithm>

namespace multiramp::runtime {

QueueProfile::QueueProfile()
    : NestTimer{[](NestTimer *self, int64_t nest) {
        static_cast<QueueProfile *>(self)->enterNest(nest);
      }} {}

void QueueProfile::beginCall(const Artifact &artifact) {
  for (const SourceLocation &at : artifact.profiledNests)
    nests.push_back(
        &totals.try_emplace({at.file, at.line, at.column}, NestTime{at})
             .first->second);
}

void QueueProfile::leaveNest() {
  Clock::time_point now = Clock::now();
  if (current)
    current->time += now - entered;
  current = nullptr;
  entered = now;
}

void QueueProfile::enterNest(int64_t nest) {
  leaveNest();
  current = nests[nest];
  ++current->runs;
}

void QueueProfile::endCall() {
  leaveNest();
  nests.clear();
}

std::vector<NestTime> QueueProfile::take() {
  std::vector<NestTime> times;
  for (auto &[place, total] : totals)
    if (total.runs > 0)
      times.push_back(std::move(total));
  totals.clear();
  std::ranges::sort(times, std::greater(), &NestTime::time);
  return times;
}

} // namespace multiramp::runtime
