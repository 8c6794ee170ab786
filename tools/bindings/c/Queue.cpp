#include "tools/bindings/c/Arguments.h"
#include "tools/bindings/c/Handles.h"

using namespace multiramp;
using namespace multiramp::capi;

namespace {
struct CallingQueue {
  Queue queue;
  ArgumentList arguments, results;
};
} // namespace

MULTIRAMP_HANDLE(MrEvent, multiramp::Event);
MULTIRAMP_HANDLE(MrProfile, std::vector<multiramp::NestTime>);
MULTIRAMP_HANDLE(MrQueue, CallingQueue);

MrError *mrQueueCreate(const MrDevice *device, const MrQueueOptions *options,
                       MrQueue **queue) {
  return create(queue, [&]() -> Made<MrQueue> {
    MULTIRAMP_REQUIRE(device);
    MULTIRAMP_LET(given, readStruct(options));
    MULTIRAMP_LET(settings, readSettings(given.settings, given.settingCount));
    QueueOptions chosen = {.eager = given.eager, .backend = settings};
    readLimit(given.maxBatchCommands, chosen.maxBatchCommands);
    readLimit(given.maxBatchItems, chosen.maxBatchItems);
    MULTIRAMP_LET(made, unwrap(device).createQueue(chosen));
    return CallingQueue{std::move(made)};
  });
}

MrError *mrQueueCall(MrQueue *queue, const MrKernel *kernel,
                     const MrArgument *arguments, size_t argumentCount,
                     const MrArgument *results, size_t resultCount) {
  clearPlaces(results, resultCount);
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(queue, kernel);
    CallingQueue &own = unwrap(queue);
    MULTIRAMP_LET(in, own.arguments.read(arguments, argumentCount, "argument"));
    MULTIRAMP_LET(out, own.results.read(results, resultCount, "result"));
    MULTIRAMP_TRY(own.queue.call(unwrap(kernel), in, out));
    own.results.deliverBuffers();
    return {};
  });
}

MrError *mrQueueLaunch(MrQueue *queue, const MrKernel *kernel,
                       const MrLaunch *launch, const MrArgument *arguments,
                       size_t argumentCount) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(queue, kernel, launch);
    MULTIRAMP_LET(given, readStruct(launch));
    MULTIRAMP_LET(settings, readSettings(given.settings, given.settingCount));
    Grid grid = {readSize(given.extent), given.countsGroups};
    if (Size3 size = readSize(given.groupSize); size != Size3{0, 0, 0})
      grid.groupSize = size;
    CallingQueue &own = unwrap(queue);
    MULTIRAMP_LET(in, own.arguments.read(arguments, argumentCount, "argument"));
    return own.queue.launch(unwrap(kernel), grid, in, settings);
  });
}

MrError *mrQueueCopy(MrQueue *queue, const MrBuffer *source,
                     const MrBuffer *destination) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(queue, source, destination);
    return unwrap(queue).queue.copy(unwrap(source), unwrap(destination));
  });
}

MrError *mrQueueFlush(MrQueue *queue) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(queue);
    return unwrap(queue).queue.flush();
  });
}

MrError *mrQueueSync(MrQueue *queue) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(queue);
    return unwrap(queue).queue.sync();
  });
}

MrError *mrQueueGetStatistics(const MrQueue *queue,
                              MrQueueStatistics *statistics) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(queue, statistics);
    const Queue &own = unwrap(queue).queue;
    QueueStatistics totals = own.getStatistics();
    return writeStruct(statistics,
                       {.dispatches = totals.dispatches,
                        .submits = totals.submits,
                        .barriers = totals.barriers,
                        .pendingDispatches = own.getPendingDispatches()});
  });
}

void mrQueueDestroy(MrQueue *queue) { destroy(queue); }

MrError *mrQueueTakeProfile(MrQueue *queue, MrProfile **profile) {
  return create(profile, [&]() -> Made<MrProfile> {
    MULTIRAMP_REQUIRE(queue);
    return unwrap(queue).queue.takeProfile();
  });
}

size_t mrProfileGetCount(const MrProfile *profile) {
  return profile ? unwrap(profile).size() : 0;
}

MrError *mrProfileGetNest(const MrProfile *profile, size_t index,
                          MrNestTime *nest) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(profile, nest);
    MULTIRAMP_LET(found, elementAt(unwrap(profile), index, "nest"));
    return writeStruct(nest, {.location = exportLocation(found->location),
                              .runs = found->runs,
                              .nanoseconds = found->time.count()});
  });
}

void mrProfileDestroy(MrProfile *profile) { destroy(profile); }

MrError *mrQueueRecord(MrQueue *queue, MrEvent **event) {
  return create(event, [&]() -> Made<MrEvent> {
    MULTIRAMP_REQUIRE(queue);
    return unwrap(queue).queue.record();
  });
}

MrError *mrQueueWaitFor(MrQueue *queue, const MrEvent *event) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(queue, event);
    return unwrap(queue).queue.waitFor(unwrap(event));
  });
}

MrError *mrEventWait(const MrEvent *event) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(event);
    return unwrap(event).wait();
  });
}

MrError *mrEventGetTimeSince(const MrEvent *event, const MrEvent *start,
                             int64_t *nanoseconds) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(event, start, nanoseconds);
    MULTIRAMP_LET(time, unwrap(event).getTimeSince(unwrap(start)));
    *nanoseconds = time.count();
    return {};
  });
}

void mrEventDestroy(MrEvent *event) { destroy(event); }
