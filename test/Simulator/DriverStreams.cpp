// Streams and events.

#include "test/Simulator/Driver.h"

#include <utility>

namespace multiramp::sim {

std::shared_ptr<SimDriver::SimStream> SimDriver::findStream(SimHandle stream) {
  // 1 and 2 name the legacy and the per-thread default stream.
  if (reinterpret_cast<uintptr_t>(stream) <= 2)
    return devices[current].defaultStream;
  auto found = streams.find(stream);
  bool isHere = found != streams.end() && found->second->device == current;
  return isHere ? found->second : nullptr;
}

SimDriver::Mark SimDriver::enqueue(const std::shared_ptr<SimStream> &stream,
                                   std::function<Status()> work) {
  auto endOf = [](const std::shared_ptr<SimStream> &of) {
    return Mark{of, of->finished + of->pending.size()};
  };
  auto follow = [&](const std::shared_ptr<SimStream> &other) {
    if (!other->pending.empty())
      stream->pending.emplace_back(
          [this, mark = endOf(other)] { return runUntil(mark); });
  };
  // The default stream and the blocking ones wait for each other.
  const std::shared_ptr<SimStream> &defaultStream =
      devices[current].defaultStream;
  if (stream == defaultStream) {
    for (const auto &[handle, other] : streams)
      if (other->isBlocking && other->device == current)
        follow(other);
  } else if (stream->isBlocking) {
    follow(defaultStream);
  }
  stream->pending.push_back(std::move(work));
  return endOf(stream);
}

Status SimDriver::runUntil(const Mark &mark) {
  if (!mark.stream)
    return {};
  SimStream &stream = *mark.stream;
  StatusCode &fault = devices[stream.device].fault;
  while (stream.finished < mark.position && fault == Success) {
    std::function<Status()> work = std::move(stream.pending.front());
    stream.pending.pop_front();
    ++stream.finished;
    if (Status status = work(); status.failed()) {
      fault = status.code;
      return status;
    }
  }
  return {fault};
}

Status SimDriver::createStream(SimHandle *stream, bool isBlocking) {
  *stream = add(streams, {current, isBlocking});
  return {};
}

Status SimDriver::destroyStream(SimHandle stream) {
  if (!streams.contains(stream))
    return badHandle("stream");
  // Its work still happens, and nothing could wait for that later.
  Status status = synchronizeStream(stream);
  streams.erase(stream);
  return status;
}

Status SimDriver::synchronizeStream(SimHandle handle) {
  std::shared_ptr<SimStream> stream = findStream(handle);
  if (!stream)
    return badHandle("stream");
  return runUntil(enqueue(stream, [] { return Status(); }));
}

Status SimDriver::waitForEvent(SimHandle handle, SimHandle event) {
  std::shared_ptr<SimStream> stream = findStream(handle);
  if (!stream || !events.contains(event))
    return badHandle("stream or event");
  enqueue(stream,
          [this, mark = events[event]->mark] { return runUntil(mark); });
  return {};
}

Status SimDriver::createEvent(SimHandle *event, bool isTimed) {
  *event = add(events, {current, isTimed});
  return {};
}

Status SimDriver::destroyEvent(SimHandle event) {
  return events.erase(event) != 0 ? Status() : badHandle("event");
}

Status SimDriver::recordEvent(SimHandle handle, SimHandle streamHandle) {
  using SimClock = std::chrono::steady_clock;
  std::shared_ptr<SimStream> stream = findStream(streamHandle);
  if (!stream || !events.contains(handle) || events[handle]->device != current)
    return badHandle("stream or event");
  SimEvent &event = *events[handle];
  event.wasQueried = false;
  event.time = std::make_shared<SimClock::time_point>();
  event.mark = enqueue(stream, [time = event.time] {
    *time = SimClock::now();
    return Status();
  });
  return {};
}

Status SimDriver::awaitEvent(SimHandle handle, bool waits) {
  if (!events.contains(handle))
    return badHandle("event");
  SimEvent &event = *events[handle];
  bool isPending =
      event.mark.stream && event.mark.stream->finished < event.mark.position;
  if (!waits && isPending && !std::exchange(event.wasQueried, true))
    return {NotReady};
  return runUntil(event.mark);
}

Status SimDriver::elapsedTime(float *milliseconds, SimHandle start,
                              SimHandle end) {
  for (SimHandle handle : {start, end}) {
    if (!events.contains(handle) || !events[handle]->isTimed ||
        !events[handle]->time)
      return badHandle("timed and recorded event");
    if (const Mark &mark = events[handle]->mark;
        mark.stream->finished < mark.position)
      return {NotReady};
  }
  *milliseconds = std::chrono::duration<float, std::milli>(*events[end]->time -
                                                           *events[start]->time)
                      .count();
  return {};
}

} // namespace multiramp::sim
