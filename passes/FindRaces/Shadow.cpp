// The shadow has a row for each element of the watched buffers. For each class
// of access, the row holds the first iteration that made such an access, the
// line and column of that access, and the value that it stored.
//
// Iterations are numbered through all runs of the loop. A record from an
// earlier run is recognized by its number, so the shadow is cleared only once.

#include "passes/FindRaces/Shadow.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/MemRefExtent.h"
#include "lib/IR/CheckMessages.h"
#include "lib/IR/Elements.h"
#include "lib/Transforms/ControlFlow.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::races;
using arith::CmpIPredicate;

namespace {

struct Place {
  explicit Place(Location loc) {
    if (auto found = loc->findInstanceOf<FileLineColRange>()) {
      file = found.getFilename();
      line = found.getStartLine();
      column = found.getStartColumn();
    }
  }

  StringRef file = "<unknown>";
  int64_t line = 0, column = 0;
};

/// The accesses that share a record. A message can take numbers at run time,
/// but not the name of a file.
struct AccessClass {
  UseKind kind;
  StringRef file;

  bool operator==(const AccessClass &) const = default;
};

enum RecordField : int64_t { Iteration, LineAndColumn, StoredBits, RecordSize };

constexpr int64_t columnsInLine = int64_t{1} << 32;

class Shadow {
public:
  Shadow(scf::ParallelOp loop, ArrayRef<Suspect> suspects)
      : loop(loop), b(loop.getLoc(), loop) {
    for (const Suspect &suspect : suspects) {
      buffers.insert(underlyingBuffer(suspect.memref));
      bytesInRow =
          std::min(bytesInRow, elementByteSize(suspect.memref.getType()));
      if (!llvm::is_contained(classes, classOf(suspect)))
        classes.push_back(classOf(suspect));
    }
    allocate();
    numberIterations();
  }

  /// The test follows the access, so that a bad subscript is reported as such.
  void watch(const Suspect &suspect) {
    b.setLoc(suspect.op->getLoc());
    b.setInsertionPointAfter(suspect.op);
    Index row = rowOf(suspect);
    Index bits = suspect.kind.writes ? bitsOf(suspect.op->getOperand(0)) : 0;
    for (auto [number, other] : llvm::enumerate(classes))
      if (other.kind.conflictsWith(suspect.kind))
        test(suspect, bits, other, {row, static_cast<int64_t>(number)});
    record(suspect, bits,
           {row, llvm::find(classes, classOf(suspect)) - classes.begin()});
  }

private:
  struct Record {
    Index row;
    int64_t number;
  };

  /// The rows of one buffer.
  struct Section {
    Value buffer;
    Index firstAddress, bytes, firstRow;
  };

  static AccessClass classOf(const Suspect &suspect) {
    return {suspect.kind, Place(suspect.op->getLoc()).file};
  }

  /// Allocates around the outermost op at which all the buffers exist.
  void allocate() {
    Operation *anchor = loop;
    for (Operation *outer = anchor->getParentOp();
         !isa<FunctionOpInterface>(outer); outer = outer->getParentOp()) {
      if (llvm::any_of(buffers, [&](Value buffer) {
            return outer->isAncestor(buffer.getParentBlock()->getParentOp());
          }))
        break;
      anchor = outer;
    }
    b.setInsertionPoint(anchor);
    // Row 0 holds the count of iterations.
    Index rows = 1;
    for (Value buffer : buffers) {
      MemRefExtent extent = MemRefExtent::build(b, buffer);
      Index first = addressOf(buffer, Index(b, extent.first));
      Index bytes = Index(b, extent.count) * elementByteSize(buffer.getType());
      sections.push_back({buffer, first, bytes, rows});
      rows = rows + ceilDiv(bytes, bytesInRow);
    }
    auto type =
        MemRefType::get({ShapedType::kDynamic,
                         static_cast<int64_t>(classes.size()) * RecordSize},
                        b.getIndexType());
    memory = memref::AllocOp::create(b, type, rows.getValue(b));
    emitFor(b, 0, rows, 1, {}, [&](const Index &row, ValueRange) {
      for (int64_t number : llvm::seq<int64_t>(classes.size()))
        for (RecordField field : {Iteration, LineAndColumn, StoredBits})
          write({row, number}, field, 0);
      return ValueList();
    });
    b.setInsertionPointAfter(anchor);
    memref::DeallocOp::create(b, memory);
  }

  void numberIterations() {
    Record counter = {0, 0};
    b.setInsertionPoint(loop);
    lastOfEarlierRuns = read(counter, Iteration);
    b.setInsertionPointToStart(loop.getBody());
    current = read(counter, Iteration) + 1;
    write(counter, Iteration, current);
  }

  /// Of the element that lies `distance` after `memref[0, ..., 0]`.
  Index addressOf(Value memref, const Index &distance) {
    Index offset(
        b, memref::ExtractStridedMetadataOp::create(b, memref).getOffset());
    Index base(b, memref::ExtractAlignedPointerAsIndexOp::create(b, memref));
    return base + (offset + distance) * elementByteSize(memref.getType());
  }

  /// Where buffers overlap, an element has its row in the last of them.
  Index rowOf(const Suspect &suspect) {
    auto layout = memref::ExtractStridedMetadataOp::create(b, suspect.memref);
    Index distance = 0;
    for (auto [subscript, stride] :
         llvm::zip(suspect.subscripts, layout.getStrides()))
      distance = distance + Index(b, subscript) * Index(b, stride);
    Index address = addressOf(suspect.memref, distance);
    Value row = Index(0).getValue(b);
    for (const Section &section : sections) {
      if (!mayOverlap(section.buffer, suspect.memref))
        continue;
      Index byte = address - section.firstAddress;
      Value isInside = compare(b, CmpIPredicate::ult, byte, section.bytes);
      Value inside = (section.firstRow + byte / bytesInRow).getValue(b);
      row = arith::SelectOp::create(b, isInside, inside, row);
    }
    return {b, row};
  }

  Index bitsOf(Value value) {
    if (auto real = dyn_cast<FloatType>(value.getType()))
      value =
          arith::BitcastOp::create(b, b.getIntegerType(real.getWidth()), value);
    if (!value.getType().isIndex())
      value = arith::IndexCastUIOp::create(b, b.getIndexType(), value);
    return {b, value};
  }

  void test(const Suspect &suspect, const Index &bits, const AccessClass &other,
            const Record &earlier) {
    Index iteration = read(earlier, Iteration);
    Value isStale =
        compare(b, CmpIPredicate::sle, iteration, lastOfEarlierRuns);
    Value isSafe = arith::OrIOp::create(
        b, isStale, compare(b, CmpIPredicate::eq, iteration, current));
    auto isPlainStore = [](const UseKind &kind) {
      return kind.writes && !kind.accumulates;
    };
    if (isPlainStore(suspect.kind) && isPlainStore(other.kind))
      isSafe = arith::OrIOp::create(
          b, isSafe,
          compare(b, CmpIPredicate::eq, read(earlier, StoredBits), bits));

    Index place = read(earlier, LineAndColumn);
    Value line = (place / columnsInLine).getValue(b);
    Value column = (place % columnsInLine).getValue(b);
    std::string message = locateCheck(b.getLoc()) + "'" +
                          suspect.op->getName().getStringRef().str() +
                          "' races with the " +
                          (other.kind.writes ? "store" : "load") + " at " +
                          escapeForCheck(other.file) +
                          ":{}:{}, in an earlier iteration of a parallel loop";
    CheckOp::create(b, isSafe, message, ValueRange{line, column});
  }

  void record(const Suspect &suspect, const Index &bits, const Record &own) {
    Index iteration = read(own, Iteration);
    Value isStale =
        compare(b, CmpIPredicate::sle, iteration, lastOfEarlierRuns);
    Value isOwn = compare(b, CmpIPredicate::eq, iteration, current);
    emitIf(b, arith::OrIOp::create(b, isStale, isOwn), [&] {
      Place place(suspect.op->getLoc());
      write(own, Iteration, current);
      write(own, LineAndColumn,
            (Index(place.line) * columnsInLine) + place.column);
      write(own, StoredBits, bits);
    });
  }

  SmallVector<Value> subscriptsOf(const Record &record, RecordField field) {
    Value row = record.row.getValue(b);
    return {row, Index((record.number * RecordSize) + field).getValue(b)};
  }

  Index read(const Record &record, RecordField field) {
    return {b, memref::LoadOp::create(b, memory, subscriptsOf(record, field))};
  }

  void write(const Record &record, RecordField field, const Index &value) {
    Value stored = value.getValue(b);
    memref::StoreOp::create(b, stored, memory, subscriptsOf(record, field));
  }

  scf::ParallelOp loop;
  ImplicitLocOpBuilder b;
  SetVector<Value> buffers;
  SmallVector<AccessClass> classes;
  SmallVector<Section, 0> sections;
  int64_t bytesInRow = 8;
  Value memory;
  Index lastOfEarlierRuns, current;
};

} // namespace

void races::watchForRaces(scf::ParallelOp loop, ArrayRef<Suspect> suspects) {
  if (suspects.empty())
    return;
  Shadow shadow(loop, suspects);
  for (const Suspect &suspect : suspects)
    shadow.watch(suspect);
}
