#include "multiramp/Queue.h"

#include "lib/Runtime/Common/QueueState.h"
#include "lib/Support/Errors.h"

namespace multiramp {

using namespace runtime;

static Error movedFrom() { return makeError("the queue was moved from"); }

static Result<void> checkUsable(const QueueState *state) {
  return state ? state->device->checkNotInherited() : movedFrom();
}

Queue::Queue(std::shared_ptr<QueueState> state) : state(std::move(state)) {}
Queue::Queue(Queue &&other) noexcept = default;
Queue &Queue::operator=(Queue &&other) noexcept = default;
Queue::~Queue() = default;

Result<void> Queue::call(const Kernel &kernel, Arguments arguments,
                         Arguments results) {
  if (!state)
    return movedFrom();
  return state->call(kernel, arguments, results);
}

Result<void> Queue::launch(const Kernel &kernel, const Grid &grid,
                           Arguments arguments, const BackendOptions &options) {
  if (!state)
    return movedFrom();
  return state->launch(kernel, grid, arguments, options);
}

static Result<StorageRegion> getCopyRegion(std::string_view role,
                                           const Buffer &buffer, Access access,
                                           const DeviceState &device) {
  const BufferView *view = Handles::get(buffer).get();
  if (!view)
    return makeError("{} is empty or was released", role);
  if (view->device.get() != &device)
    return wrongDevice(role, *view->device, device);
  if (!LayoutView(view->layout).fillsItsSpan())
    return makeError("{} is not dense", role);
  return view->getRegion(access);
}

/// Whether copying the bytes of dense arrays copies elements in their order.
static bool areLaidOutAlike(const Layout &a, const Layout &b) {
  return (LayoutView(a).isRowMajor() && LayoutView(b).isRowMajor()) ||
         (a.sizes == b.sizes && a.strides == b.strides);
}

Result<void> Queue::copy(const Buffer &source, const Buffer &destination) {
  MULTIRAMP_TRY(checkUsable(state.get()));
  MULTIRAMP_LET(from, getCopyRegion("the source of the copy", source,
                                    Access::Read, *state->device));
  MULTIRAMP_LET(to, getCopyRegion("the destination of the copy", destination,
                                  Access::Write, *state->device));
  const Layout &a = source.getLayout(), &b = destination.getLayout();
  if (!areInterchangeable(a.type, b.type) ||
      from.bytes.size() != to.bytes.size())
    return makeError("cannot copy {} elements of {} to {} of {}",
                     source.getElementCount(), toString(a.type),
                     destination.getElementCount(), toString(b.type));
  if (!areLaidOutAlike(a, b))
    return makeError("cannot copy from strides {} to strides {}",
                     formatList(a.strides), formatList(b.strides));
  if (from.overlaps(to))
    return makeError("the source and the destination of the copy overlap");
  return state->copy(from, to);
}

Result<void> Queue::flush() {
  MULTIRAMP_TRY(checkUsable(state.get()));
  if (!state->timeline)
    return {};
  Lock lock = state->device->lock();
  return state->timeline->flush();
}

Result<void> Queue::sync() {
  MULTIRAMP_TRY(checkUsable(state.get()));
  if (!state->timeline)
    return {};
  Lock lock = state->device->lock();
  return state->timeline->sync(lock);
}

Result<Event> Queue::record() {
  MULTIRAMP_TRY(checkUsable(state.get()));
  EventState event{state->device};
  bool hasTimer = false;
  if (Timeline *timeline = state->timeline.get()) {
    Lock lock = state->device->lock();
    hasTimer = timeline->canTime();
    timeline->poll();
    event.batch = timeline->mark(hasTimer);
    if (event.batch->failure)
      return *event.batch->failure;
    if (!hasTimer)
      awaitBatch(lock, *event.batch);
  }
  if (!hasTimer)
    event.hostTime = std::chrono::steady_clock::now();
  return Handles::make<Event>(std::move(event));
}

Result<void> Queue::waitFor(const Event &event) {
  MULTIRAMP_TRY(checkUsable(state.get()));
  const EventState *other = Handles::get(event).get();
  // Devices share no means of waiting, so the host waits for them.
  if (!other || !other->batch || other->device != state->device)
    return event.wait();
  Lock lock = state->device->lock();
  return state->timeline->dependOn(other->batch);
}

int64_t Queue::getPendingDispatches() const {
  if (!checkUsable(state.get()) || !state->timeline)
    return 0;
  Lock lock = state->device->lock();
  return state->timeline->getPendingDispatches();
}

QueueStatistics Queue::getStatistics() const {
  if (!checkUsable(state.get()) || !state->timeline)
    return {.dispatches = state ? state->immediateDispatches : 0};
  Lock lock = state->device->lock();
  return state->timeline->getStatistics();
}

std::vector<NestTime> Queue::takeProfile() {
  return state ? state->profile.take() : std::vector<NestTime>();
}

} // namespace multiramp
