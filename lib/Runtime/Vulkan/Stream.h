// Records into one frame after another.

#ifndef MULTIRAMP_LIB_RUNTIME_VULKAN_STREAM_H
#define MULTIRAMP_LIB_RUNTIME_VULKAN_STREAM_H

#include "lib/Runtime/Vulkan/Frame.h"

namespace multiramp::vulkan {

/// Frames that have run. Any thread may use it.
class FramePool {
public:
  explicit FramePool(Context &context) : context(context) {}

  /// A frame that has begun.
  Result<std::unique_ptr<Frame>> take();
  void giveBack(std::unique_ptr<Frame> frame);

  Context &context;

private:
  static constexpr size_t kMaxIdleFrames = 16;

  std::mutex mutex;
  std::vector<std::unique_ptr<Frame>> idle;
};

class Stream : public backend::Stream {
public:
  explicit Stream(FramePool &frames) : frames(frames) {}

  Result<void> dispatch(const backend::Dispatch &dispatch) override;
  Result<void> copy(backend::Range source, backend::Range destination) override;
  void barrier() override;
  Result<std::unique_ptr<backend::Submission>> submit(bool isTimed) override;
  bool hasRoomFor(const backend::Dispatch &dispatch) const override;
  /// All streams share one queue, on which each batch follows those before it.
  Result<void> waitFor(backend::Submission &) override { return {}; }
  bool canTime() const override {
    return frames.context.adapter.timestampBits > 0;
  }

private:
  Result<void> ensureFrame();

  FramePool &frames;
  /// Null while the batch is empty.
  std::unique_ptr<Frame> frame;
};

} // namespace multiramp::vulkan

#endif // MULTIRAMP_LIB_RUNTIME_VULKAN_STREAM_H
