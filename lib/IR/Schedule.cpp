#include "lib/IR/Schedule.h"

#include "lib/IR/Requests.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <variant>

using namespace mlir;
using namespace multiramp;

namespace {
struct ScheduleField {
  StringLiteral name;
  std::variant<bool Schedule::*, int64_t Schedule::*, StringRef Schedule::*>
      member;
  /// The range of a number.
  int64_t least = 0, most = maxLanesInNest;
};
} // namespace

static constexpr int64_t maxBytes = int64_t{1} << 40;

static constexpr ScheduleField fields[] = {
    {"distinct", &Schedule::distinct},
    {"distributed", &Schedule::distributed},
    {"merged", &Schedule::merged, 1},
    {"inlined", &Schedule::inlined},
    {"stages", &Schedule::stages, 2},
    {"wavefront_bytes", &Schedule::wavefrontBytes, 1, maxBytes},
    {"blocked", &Schedule::blocked},
    {"specialized", &Schedule::specialized},
    {"peeled", &Schedule::peeled},
    {"flattened", &Schedule::flattened},
    {"copies", &Schedule::copies, 2},
    {"block", &Schedule::block, 1},
    {"block_bytes", &Schedule::blockBytes, 1, maxBytes},
    {"panel", &Schedule::panel, 1},
    {"row_panel", &Schedule::rowPanel, 1},
    {"least_trips", &Schedule::leastTrips, 1},
    {"least_reuse", &Schedule::leastReuse, 1},
    {"least_bytes", &Schedule::leastBytes, 1, maxBytes},
    {"likely", &Schedule::likely, 1},
    {"serial", &Schedule::serial},
    {"small", &Schedule::small},
    {"note", &Schedule::note},
    {"chosen", &Schedule::chosen},
    {"order", &Schedule::order},
    {"launch", &Schedule::launch},
    {"tested", &Schedule::tested},
    {"accumulates", &Schedule::accumulates},
    {"holds", &Schedule::holds},
    {"grain", &Schedule::grain, 1},
    {"ops_per_cycle", &Schedule::opsPerCycle, 1},
    {"shares_rows", &Schedule::sharesRows},
    {"shared", &Schedule::shared},
    {"team", &Schedule::team, 1},
    {"alternates", &Schedule::alternates},
    {"tile", &Schedule::tile, 1},
    {"least_side", &Schedule::leastSide, 1},
    {"matrix_unit", &Schedule::matrixUnit},
    {"slice", &Schedule::slice, 1},
    {"unrolled", &Schedule::unrolled},
    {"lanes", &Schedule::lanes, 1},
    {"interleave", &Schedule::interleave, 1},
    {"remainder", &Schedule::remainder, 1},
    {"axis", &Schedule::axis},
    {"sheared", &Schedule::sheared},
    {"narrowed", &Schedule::narrowed},
};

static bool parse(Attribute text, const ScheduleField &, bool &flag) {
  flag = true;
  return isa<UnitAttr>(text);
}

static bool parse(Attribute text, const ScheduleField &field, int64_t &number) {
  auto integer = dyn_cast<IntegerAttr>(text);
  if (!integer || !integer.getType().isSignlessInteger(64))
    return false;
  number = integer.getInt();
  return field.least <= number && number <= field.most;
}

static bool parse(Attribute text, const ScheduleField &, StringRef &words) {
  auto string = dyn_cast<StringAttr>(text);
  words = string ? string.getValue() : "";
  return string != nullptr;
}

static Attribute print(mlir::Builder b, bool) { return b.getUnitAttr(); }
static Attribute print(mlir::Builder b, int64_t number) {
  return b.getI64IntegerAttr(number);
}
static Attribute print(mlir::Builder b, StringRef words) {
  return b.getStringAttr(words);
}

static bool parseField(NamedAttribute entry, Schedule &schedule) {
  return llvm::any_of(fields, [&](const ScheduleField &field) {
    auto parseMember = [&](auto member) {
      return parse(entry.getValue(), field, schedule.*member);
    };
    return entry.getName() == field.name &&
           std::visit(parseMember, field.member);
  });
}

/// Attributes are verified from the outside in, so this may see a malformed
/// one.
static Schedule parseSchedule(DictionaryAttr entries) {
  Schedule schedule;
  for (NamedAttribute entry : entries)
    if (!parseField(entry, schedule))
      return {};
  return schedule;
}

Schedule Schedule::of(Operation *loop) {
  auto entries = dyn_cast_if_present<DictionaryAttr>(
      loop->getDiscardableAttr(scheduleAttrName));
  return entries ? parseSchedule(entries) : Schedule();
}

void Schedule::attachTo(Operation *loop) const {
  mlir::Builder builder(loop);
  NamedAttrList entries;
  const Schedule defaults;
  for (const ScheduleField &field : fields)
    std::visit(
        [&](auto member) {
          if (this->*member != defaults.*member)
            entries.append(field.name, print(builder, this->*member));
        },
        field.member);
  if (entries.empty())
    loop->removeAttr(scheduleAttrName);
  else
    loop->setAttr(scheduleAttrName, entries.getDictionary(loop->getContext()));
}

Schedule Schedule::withoutLaunch() const {
  return {.chosen = chosen,
          .unrolled = unrolled,
          .lanes = lanes,
          .interleave = interleave,
          .remainder = remainder,
          .axis = axis,
          .sheared = sheared,
          .narrowed = narrowed};
}

/// One attribute for each induction variable, or none.
static SmallVector<Attribute> entriesOf(Operation *loop) {
  Attribute text = loop->getDiscardableAttr(scheduleAttrName);
  if (auto list = dyn_cast_if_present<ArrayAttr>(text))
    return llvm::to_vector(list);
  return SmallVector<Attribute>(text ? 1 : 0, text);
}

static int64_t countScheduledLanes(Operation *loop) {
  int64_t lanes = 1;
  for (Attribute entry : entriesOf(loop))
    if (auto entries = dyn_cast<DictionaryAttr>(entry)) {
      Schedule schedule = parseSchedule(entries);
      lanes = std::min(lanes * std::max<int64_t>(schedule.lanes, 1) *
                           schedule.interleave,
                       maxLanesInNest + 1);
    }
  return lanes;
}

static int64_t countRequestedLanes(Operation *loop) {
  int64_t lanes = 1;
  for (int64_t count : getRequest(loop))
    lanes = std::min(lanes * std::clamp<int64_t>(count, 1, maxLanesInNest),
                     maxLanesInNest + 1);
  return lanes;
}

bool multiramp::hasUsersRequest(Operation *loop) {
  return hasRequest(loop) && !Schedule::of(loop).chosen;
}

bool multiramp::wantsLanes(Operation *loop) {
  return hasRequest(loop) || countScheduledLanes(loop) > 1;
}

LogicalResult multiramp::verifySchedule(Operation *op) {
  auto refuse = [&] { return op->emitError() << scheduleAttrName << " "; };
  SmallVector<Attribute> entries = entriesOf(op);
  bool isList = isa<ArrayAttr>(op->getAttr(scheduleAttrName));
  if (entries.empty() || entries.size() != getRequest(op).size() ||
      isList == isa<scf::ForOp, affine::AffineForOp>(op) ||
      !llvm::all_of(entries, llvm::IsaPred<DictionaryAttr>))
    return refuse() << "takes a dictionary on a for loop, and on a parallel "
                       "loop a list with one for each induction variable";
  for (Attribute dictionary : entries)
    for (NamedAttribute entry : cast<DictionaryAttr>(dictionary))
      if (Schedule parsed; !parseField(entry, parsed))
        return refuse() << "has no field " << entry.getName() << " that takes "
                        << entry.getValue();
  int64_t lanes = 1;
  for (Operation *around = op; around; around = around->getParentOp()) {
    lanes *= std::max(countScheduledLanes(around), countRequestedLanes(around));
    if (lanes > maxLanesInNest)
      return refuse() << "gives this nest more than the limit of "
                      << maxLanesInNest << " lanes";
  }
  return success();
}
