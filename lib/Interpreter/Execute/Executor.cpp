#include "lib/Interpreter/Execute/Executor.h"

#include "llvm/ADT/Twine.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace multiramp::interp {

void Thread::enter(const Function &function, const Instruction *call) {
  size_t base = calls.empty() ? 0 : lanesInUse();
  calls.push_back({call, base, base + function.frameLanes});
  if (lanes.size() < lanesInUse())
    lanes.resize(lanesInUse());
  for (const Function::Constant &constant : function.constants)
    lanes[base + constant.slot] = constant.lane;
  next = function.code.data();
}

void Thread::start(const Function &function, std::span<const Lane> arguments) {
  enter(function, nullptr);
  std::ranges::copy(arguments, frame());
}

void Thread::push(const Function &callee, const Instruction &call) {
  size_t caller = calls.back().base;
  enter(callee, &call);
  std::ranges::transform(call.list, frame(),
                         [&](Slot slot) { return lanes[caller + slot]; });
}

void Thread::pop(const Instruction &exit) {
  const Lane *callee = frame();
  const Instruction *call = calls.back().call;
  calls.pop_back();
  if (!call)
    results.resize(exit.list.size());
  std::ranges::transform(exit.list,
                         call ? frame() + call->result : results.data(),
                         [&](Slot slot) { return callee[slot]; });
  next = call ? call + 1 : nullptr;
}

bool Executor::createGlobals() {
  for (const Global &global : program.globals) {
    Allocation *allocation =
        allocate(global.site, {Allocation::Owner::Global, global.type,
                               global.elements, global.alignment, 0});
    if (!allocation)
      return false;
    std::byte *element = bytesAt(allocation->begin);
    for (int64_t bits : global.initial) {
      uint64_t stored = global.type.asUnsigned(bits);
      std::memcpy(element, &stored, global.type.bytes());
      element += global.type.bytes();
    }
    if (global.isConstant)
      allocation->writeError = "writes to a constant global";
    globals.push_back(allocation->name);
  }
  return true;
}

std::optional<std::vector<Lane>>
Executor::run(std::span<const Lane> arguments) {
  if (!createGlobals())
    return std::nullopt;
  Thread host;
  host.start(program.functions.front(), arguments);
  Stop end = resume(host);
  if (end == Stop::Waiting)
    fail(host.next->site, "waits for other work-items outside a kernel");
  if (end != Stop::Finished)
    return std::nullopt;
  return std::move(host.results);
}

Executor::Stop Executor::resume(Thread &thread) {
  Thread *outer = std::exchange(current, &thread);
  do {
    Lane *frame = thread.frame();
    for (const Instruction *next = thread.next; next;)
      next = next->handler(*next, frame, *this);
  } while (reason == Stop::ChangedFrame);
  current = outer;
  return reason;
}

std::nullptr_t Executor::fail(Site site, const llvm::Twine &message) {
  firstFault = {site, message.str()};
  return stop(Stop::Faulted);
}

std::nullptr_t Executor::failTainted(Site site, std::string_view what,
                                     Taint taint) {
  fail(site, llvm::Twine("has ") + what + " that is poison");
  firstFault.taint = taint;
  return nullptr;
}

std::nullptr_t Executor::failOutOfIterations(Site site) {
  return fail(site, "is still looping at the interpreter's iteration limit");
}

Allocation *Executor::allocate(Site site, const Heap::Request &request) {
  Allocation *allocation = heap.allocate(request);
  if (!allocation)
    return fail(site, "needs more memory than the interpreter can allocate");
  if (observer)
    observer->allocated({bytesAt(allocation->begin), bytesAt(allocation->end)});
  return allocation;
}

void Executor::releaseStack(Thread &thread, size_t keep) {
  std::vector<int64_t> &buffers = thread.stackBuffers;
  for (; buffers.size() > keep; buffers.pop_back())
    heap.release(*heap.find(buffers.back()));
}

} // namespace multiramp::interp
