// Shows each nest's schedule as a remark:
//
//   for 16:3, on threads, 6 lanes
//     for 16:3, on threads, 64 lanes: bound by issue slots
//       for 17:5

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Allocations.h"
#include "lib/Analysis/Band.h"
#include "lib/IR/Remarks.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"
#include "multiramp/IR/LaunchOps.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// A longer schedule is cut off.
static constexpr size_t maxLines = 40;

static std::string describeLoop(scf::ForOp loop) {
  Schedule schedule = Schedule::of(loop);
  std::string text = "for";
  llvm::raw_string_ostream os(text);
  if (auto place = loop.getLoc()->findInstanceOf<FileLineColLoc>())
    os << ' ' << place.getLine() << ':' << place.getColumn();
  if (std::optional<int64_t> trips = getConstantIntValue(loop.getUpperBound()))
    os << ", " << *trips << " times";
  if (schedule.launch)
    os << ", in parallel";
  // A launch's own lanes are only a fallback where its group cooperates.
  bool isDistributed = schedule.launch && contains(loop, [](Operation *op) {
                         Schedule inner = Schedule::of(op);
                         return inner.shared || inner.tile != 0;
                       });
  if (schedule.tile != 0)
    os << ", " << schedule.tile << " in a group's tile";
  else if (schedule.shared)
    os << ", shared by a team, " << schedule.grain << " at a time";
  else if (int64_t lanes = schedule.lanes * schedule.interleave;
           lanes > 1 && !isDistributed)
    os << ", " << lanes << " lanes";
  if (schedule.unrolled)
    os << ", unrolled";
  if (!schedule.note.empty())
    os << (schedule.lanes > 1 ? ": " : ", scalar: ") << schedule.note;
  return text;
}

static void describeInside(Operation *op, unsigned depth,
                           SmallVectorImpl<std::string> &lines);

static void describeOp(Operation *op, unsigned depth,
                       SmallVectorImpl<std::string> &lines) {
  auto add = [&](unsigned level, const std::string &text) {
    lines.push_back(std::string(2 * level, ' ') + text);
  };
  if (op->hasAttr(variantAttrName) || lines.size() > maxLines)
    return;
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop) {
    if (isAllocation(op) && !isSmallAllocation(op))
      add(depth, "scratch memory");
    return describeInside(op, depth, lines);
  }
  Band band = findPlacedBand(loop);
  if (band.empty())
    band.push_back(loop);
  if (Schedule::of(loop).small && !Schedule::of(loop->getParentOp()).small)
    add(depth, "or, at small sizes:");
  for (scf::ForOp each : scheduledOrder(band))
    if (getConstantIntValue(each.getUpperBound()) != 1)
      add(depth++, describeLoop(each));
  describeInside(band.back(), depth, lines);
}

static void describeInside(Operation *op, unsigned depth,
                           SmallVectorImpl<std::string> &lines) {
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      describeOp(&inner, depth, lines);
}

void schedule::explainSchedules(func::FuncOp function) {
  for (Operation *loop : findOutermost(function, llvm::IsaPred<scf::ForOp>)) {
    if (!wantsRemarks(loop) || !contains(loop, [](Operation *op) {
          return AccessOperands::of(op).has_value();
        }))
      continue;
    SmallVector<std::string> lines;
    describeOp(loop, 1, lines);
    if (lines.size() > maxLines)
      lines.back() = "  ...";
    emitTaggedRemark(loop->getLoc(), RemarkTag::Schedule)
        << "schedule:\n"
        << llvm::join(lines, "\n");
  }
}
