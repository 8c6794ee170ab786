#include "lib/Runtime/Vulkan/Stream.h"

#include <cmath>

namespace multiramp::vulkan {

Result<std::unique_ptr<Frame>> FramePool::take() {
  MULTIRAMP_TRY(context.checkNotLost());
  std::unique_ptr<Frame> frame;
  if (std::lock_guard lock(mutex); !idle.empty()) {
    frame = std::move(idle.back());
    idle.pop_back();
  }
  if (!frame) {
    MULTIRAMP_LET(fresh, Frame::create(context));
    frame = std::move(fresh);
  }
  MULTIRAMP_TRY(frame->begin());
  return frame;
}

void FramePool::giveBack(std::unique_ptr<Frame> frame) {
  std::lock_guard lock(mutex);
  if (idle.size() < kMaxIdleFrames)
    idle.push_back(std::move(frame));
}

namespace {

/// Gives its frame back as soon as it has run, since an event may live long.
class FrameSubmission : public backend::Submission {
public:
  FrameSubmission(FramePool &frames, std::unique_ptr<Frame> frame)
      : frames(frames), frame(std::move(frame)) {}

  Result<void> wait() override {
    std::lock_guard lock(mutex);
    if (std::unique_ptr<Frame> running = std::move(frame)) {
      outcome = running->wait();
      if (outcome) {
        outcome = running->checkFaults();
        endTicks = running->getEndTicks();
        // Now, so that an idle frame holds no commands, and the next dispatch
        // does not wait for them to be freed.
        if (Result<void> emptied = running->reset())
          frames.giveBack(std::move(running));
        else if (outcome)
          outcome = emptied;
      }
    }
    return outcome;
  }

  bool isDone() override {
    std::unique_lock lock(mutex, std::try_to_lock);
    return lock && (!frame || frame->isDone());
  }

  Result<std::chrono::nanoseconds>
  getTimeSince(backend::Submission &start) override {
    const Adapter &adapter = frames.context.adapter;
    // The counter wraps at its own width.
    unsigned unused = 64 - adapter.timestampBits;
    uint64_t ticks = endTicks - static_cast<FrameSubmission &>(start).endTicks;
    auto signedTicks = static_cast<int64_t>(ticks << unused) >> unused;
    return std::chrono::nanoseconds(
        std::llround(static_cast<double>(signedTicks) *
                     adapter.properties.limits.timestampPeriod));
  }

private:
  FramePool &frames;
  std::mutex mutex;
  std::unique_ptr<Frame> frame;
  Result<void> outcome;
  uint64_t endTicks = 0;
};

} // namespace

Result<void> Stream::ensureFrame() {
  if (frame)
    return {};
  MULTIRAMP_LET(taken, frames.take());
  frame = std::move(taken);
  return {};
}

Result<void> Stream::dispatch(const backend::Dispatch &dispatch) {
  MULTIRAMP_TRY(backend::checkOptions(dispatch.options));
  MULTIRAMP_TRY(ensureFrame());
  return frame->dispatch(dispatch);
}

Result<void> Stream::copy(backend::Range source, backend::Range destination) {
  MULTIRAMP_TRY(ensureFrame());
  frame->copy(source, destination);
  return {};
}

void Stream::barrier() {
  if (frame)
    frame->barrier();
}

bool Stream::hasRoomFor(const backend::Dispatch &dispatch) const {
  return !frame || frame->hasRoomFor(dispatch);
}

Result<std::unique_ptr<backend::Submission>> Stream::submit(bool isTimed) {
  MULTIRAMP_TRY(ensureFrame());
  std::unique_ptr<Frame> full = std::move(frame);
  MULTIRAMP_TRY(full->submit(isTimed));
  return {std::make_unique<FrameSubmission>(frames, std::move(full))};
}

} // namespace multiramp::vulkan
