#include "multiramp/Event.h"

#include "lib/Runtime/Common/Handles.h"
#include "lib/Support/Errors.h"

namespace multiramp {

using namespace runtime;

Result<void> Event::wait() const {
  if (!state)
    return makeError("the event is empty");
  if (!state->batch)
    return {};
  MULTIRAMP_TRY(state->device->checkNotInherited());
  Lock lock = state->device->lock();
  awaitBatch(lock, *state->batch);
  if (state->batch->failure)
    return *state->batch->failure;
  return {};
}

Result<std::chrono::nanoseconds> Event::getTimeSince(const Event &start) const {
  MULTIRAMP_TRY(start.wait());
  MULTIRAMP_TRY(wait());
  const EventState &from = *start.state;
  if (from.device != state->device)
    return makeError("the two events belong to different devices");
  if (from.hostTime && state->hostTime)
    return std::chrono::nanoseconds(*state->hostTime - *from.hostTime);
  if (from.hostTime || state->hostTime)
    return makeError("the two events were timed by different clocks");
  return state->batch->submission->getTimeSince(*from.batch->submission);
}

} // namespace multiramp
