#include "passes/InsertChecks/Insert/Layouts.h"

#include "lib/Analysis/Buffers.h"
#include "lib/Analysis/MemRefExtent.h"
#include "lib/IR/CheckMessages.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/AffineMap.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

using Values = SmallVector<Value>;

std::string checks::describeArray(Value memref) {
  Value buffer = underlyingBuffer(memref);
  std::string text = buffer == memref ? "" : "a view of ", name;
  if (auto named = dyn_cast<NameLoc>(buffer.getLoc()))
    name = named.getName().str();
  auto argument = dyn_cast<BlockArgument>(buffer);
  auto function =
      dyn_cast<FunctionOpInterface>(buffer.getParentBlock()->getParentOp());
  auto place = buffer.getLoc()->findInstanceOf<FileLineColRange>();
  if (argument && function) {
    text += argument.getArgNumber() < function.getNumArguments()
                ? "argument " + std::to_string(argument.getArgNumber())
                : "an array of the kernel";
  } else if (auto global = buffer.getDefiningOp<memref::GetGlobalOp>()) {
    text += "a global";
    name = global.getName().str();
  } else {
    text += isa_and_present<memref::AllocOp, memref::AllocaOp>(
                buffer.getDefiningOp())
                ? "a temporary"
                : "an array";
    if (name.empty() && place)
      text += " from line " + std::to_string(place.getStartLine());
  }
  return name.empty() ? text : text + " ('" + escapeForCheck(name) + "')";
}

/// Null unless `memref` is a view.
static Value sourceOf(Value memref) {
  Operation *op = memref.getDefiningOp();
  return isa_and_present<
             memref::SubViewOp, memref::ReinterpretCastOp, memref::ViewOp,
             memref::ExpandShapeOp, memref::CollapseShapeOp,
             memref::TransposeOp, memref::CastOp, memref::MemorySpaceCastOp,
             memref::AssumeAlignmentOp, memref::ExtractStridedMetadataOp>(op)
             ? op->getOperand(0)
             : nullptr;
}

static Values valuesOf(ImplicitLocOpBuilder &b,
                       ArrayRef<OpFoldResult> numbers) {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(), numbers);
}

static Values denseStrides(ImplicitLocOpBuilder &b, ArrayRef<Value> sizes) {
  Values strides(sizes.size(), arith::ConstantIndexOp::create(b, 1));
  for (size_t k = sizes.size(); k-- > 1;)
    strides[k - 1] = b.createOrFold<arith::MulIOp>(sizes[k], strides[k]);
  return strides;
}

static Values withoutDropped(memref::SubViewOp view, ArrayRef<Value> all) {
  llvm::SmallBitVector dropped = view.getDroppedDims();
  Values kept;
  for (auto [k, value] : llvm::enumerate(all))
    if (!dropped[k])
      kept.push_back(value);
  return kept;
}

/// A view's own checks need its values, so those go in front of it.
ImplicitLocOpBuilder Layouts::builderFor(Value memref) {
  Operation *&cursor = cursors[memref];
  if (Operation *op = memref.getDefiningOp(); !cursor && op)
    cursor = sourceOf(memref) ? op : op->getNextNode();
  else if (!cursor)
    cursor = &memref.getParentBlock()->front();
  return {memref.getLoc(), cursor};
}

Values Layouts::findSizes(Value memref) {
  ImplicitLocOpBuilder b = builderFor(memref);
  auto type = cast<MemRefType>(memref.getType());
  Value source = sourceOf(memref);
  Values from = source ? sizesOf(source) : Values();
  auto fromDynamic = [&](ValueRange dynamic) {
    return valuesOf(b, getMixedValues(type.getShape(), dynamic, b));
  };
  auto ask = [&](Operation *) {
    return valuesOf(b, memref::getMixedSizes(b, b.getLoc(), memref));
  };
  if (type.hasStaticShape())
    return fromDynamic({});
  if (!memref.getDefiningOp())
    return ask(nullptr);
  return TypeSwitch<Operation *, Values>(memref.getDefiningOp())
      .Case<memref::AllocOp, memref::AllocaOp>(
          [&](auto buffer) { return fromDynamic(buffer.getDynamicSizes()); })
      .Case([&](memref::ViewOp view) { return fromDynamic(view.getSizes()); })
      .Case([&](memref::SubViewOp view) {
        return withoutDropped(view, valuesOf(b, view.getMixedSizes()));
      })
      .Case([&](memref::ReinterpretCastOp view) {
        return valuesOf(b, view.getMixedSizes());
      })
      .Case([&](memref::ExpandShapeOp view) {
        return valuesOf(b, view.getMixedOutputShape());
      })
      .Case([&](memref::CollapseShapeOp view) {
        Values products;
        for (const ReassociationIndices &group :
             view.getReassociationIndices()) {
          Value &size = products.emplace_back(from[group.front()]);
          for (int64_t k : llvm::drop_begin(group))
            size = b.createOrFold<arith::MulIOp>(size, from[k]);
        }
        return products;
      })
      .Case([&](memref::TransposeOp view) {
        return applyPermutationMap<Value>(view.getPermutation(), from);
      })
      .Default([&](Operation *op) { return source ? from : ask(op); });
}

Values Layouts::sizesOf(Value memref) {
  if (auto found = sizes.find(memref); found != sizes.end())
    return found->second;
  Values found = findSizes(memref);
  // A size that the type states is checked where the view is made.
  for (auto [size, stated] :
       llvm::zip_equal(found, cast<MemRefType>(memref.getType()).getShape()))
    if (ShapedType::isStatic(stated) && getConstantIntValue(size) != stated) {
      ImplicitLocOpBuilder b = builderFor(memref);
      size = arith::ConstantIndexOp::create(b, stated);
    }
  return sizes[memref] = found;
}

static bool hasUnknownLayout(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref ? !memref.isStrided() ||
                      !memref.getElementType().isIntOrIndexOrFloat()
                : isa<UnrankedMemRefType>(type);
}

Operation *checks::findUncheckable(Operation *function) {
  Operation *found = nullptr;
  function->walk([&](Operation *op) {
    if (!found && (llvm::any_of(op->getOperandTypes(), hasUnknownLayout) ||
                   llvm::any_of(op->getResultTypes(), hasUnknownLayout)))
      found = op;
  });
  return found;
}

void Layouts::shareSizes(Operation *function) {
  SmallVector<Operation *> ops;
  function->walk<WalkOrder::PreOrder>(
      [&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops) {
    // A view comes after its source, so no later question recurses.
    if (op->getNumResults() > 0)
      if (Value view = op->getResult(0); Value source = sourceOf(view)) {
        sizesOf(view);
        if (mayOverhang(source) ||
            isa<memref::ReinterpretCastOp, memref::ViewOp,
                memref::ExtractStridedMetadataOp>(op))
          overhanging.insert(view);
      }
    if (auto dim = dyn_cast<memref::DimOp>(op)) {
      Values all = sizesOf(dim.getSource());
      auto position = static_cast<size_t>(dim.getConstantIndex().value_or(-1));
      if (position < all.size())
        dim.replaceAllUsesWith(all[position]);
    }
  }
}

Placement Layouts::placeBuffer(Value buffer) {
  Values all = sizesOf(buffer);
  ImplicitLocOpBuilder b = builderFor(buffer);
  if (cast<MemRefType>(buffer.getType()).getLayout().isIdentity()) {
    Value zero = arith::ConstantIndexOp::create(b, 0);
    Values strides = denseStrides(b, all);
    Value count = all.empty()
                      ? arith::ConstantIndexOp::create(b, 1).getResult()
                      : b.createOrFold<arith::MulIOp>(all[0], strides[0]);
    return {buffer, zero, count, nullptr, zero, strides};
  }
  MemRefExtent extent = MemRefExtent::build(b, buffer);
  Value first = b.createOrFold<arith::AddIOp>(extent.offset, extent.first);
  auto layout = memref::ExtractStridedMetadataOp::create(b, buffer);
  return {buffer,        first,
          extent.count,  nullptr,
          extent.offset, valuesOf(b, layout.getConstifiedMixedStrides())};
}

Placement Layouts::placeView(Value memref, Placement place) {
  Values own = sizesOf(memref), from = sizesOf(sourceOf(memref));
  ImplicitLocOpBuilder b = builderFor(memref);
  auto add = [&](Value x, Value y) {
    return b.createOrFold<arith::AddIOp>(x, y);
  };
  auto multiply = [&](Value x, Value y) {
    return b.createOrFold<arith::MulIOp>(x, y);
  };
  Values strides = place.strides;
  TypeSwitch<Operation *>(memref.getDefiningOp())
      .Case([&](memref::SubViewOp view) {
        Values offsets = valuesOf(b, view.getMixedOffsets());
        Values steps = valuesOf(b, view.getMixedStrides());
        for (auto [offset, step, stride] :
             llvm::zip_equal(offsets, steps, strides)) {
          place.offset = add(place.offset, multiply(offset, stride));
          stride = multiply(stride, step);
        }
        place.strides = withoutDropped(view, strides);
      })
      .Case([&](memref::ReinterpretCastOp view) {
        place.offset = valuesOf(b, view.getMixedOffsets()).front();
        place.strides = valuesOf(b, view.getMixedStrides());
      })
      .Case([&](memref::ViewOp view) {
        place.shift = place.shift ? add(place.shift, view.getByteShift())
                                  : view.getByteShift();
        place.strides = denseStrides(b, own);
      })
      .Case([&](memref::ExtractStridedMetadataOp) {
        place.offset = arith::ConstantIndexOp::create(b, 0);
        place.strides = {};
      })
      .Case([&](memref::TransposeOp view) {
        place.strides =
            applyPermutationMap<Value>(view.getPermutation(), strides);
      })
      .Case([&](memref::ExpandShapeOp view) {
        place.strides = denseStrides(b, own);
        for (auto [group, stride] :
             llvm::zip_equal(view.getReassociationIndices(), strides))
          for (int64_t k : llvm::reverse(group))
            place.strides[k] = k == group.back()
                                   ? stride
                                   : multiply(own[k + 1], place.strides[k + 1]);
      })
      .Case([&](memref::CollapseShapeOp view) {
        place.strides = denseStrides(b, own);
        if (view.getSrcType().getLayout().isIdentity())
          return;
        // The stride of a dimension of one element can be anything.
        Value one = arith::ConstantIndexOp::create(b, 1);
        for (auto [group, stride] :
             llvm::zip_equal(view.getReassociationIndices(), place.strides))
          for (int64_t k : group)
            stride = k == group.front()
                         ? strides[k]
                         : b.createOrFold<arith::SelectOp>(
                               b.createOrFold<arith::CmpIOp>(
                                   arith::CmpIPredicate::eq, from[k], one),
                               stride, strides[k]);
      });
  return place;
}

Placement Layouts::placementOf(Value memref) {
  Values missing;
  for (Value each = memref; each && !placements.contains(each);
       each = sourceOf(each))
    missing.push_back(each);
  for (Value each : llvm::reverse(missing)) {
    Value source = sourceOf(each);
    Placement place =
        source ? placeView(each, placements.at(source)) : placeBuffer(each);
    placements[each] = std::move(place);
  }
  return placements.at(memref);
}
