// Decides which arrays are written around the caches. An ordinary store first
// reads its cache line from memory. That is wasted on an output that leaves the
// caches before anything reads it. Rewrite/Streams.cpp changes the stores.

#include "codegen/CPU/Lower/Lower.h"

#include "lib/IR/Elements.h"
#include "lib/Transforms/Index.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace multiramp;

static bool isArray(Value value) { return isa<MemRefType>(value.getType()); }

/// Whether `holds` for some use of `array` or of a view of it. Making a view
/// and asking for a size or an address do not count as uses.
static bool anyUse(Value array, function_ref<bool(OpOperand &)> holds) {
  return llvm::any_of(array.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (user->getNumResults() == 0 || user->getNumRegions() != 0 ||
        !isMemoryEffectFree(user))
      return holds(use);
    return llvm::any_of(user->getResults(), [&](Value result) {
      return isArray(result) && anyUse(result, holds);
    });
  });
}

static BlockArgument getParameter(OpOperand &capture, SymbolTable &symbols) {
  auto launch = cast<LaunchOp>(capture.getOwner());
  return symbols.lookup<func::FuncOp>(launch.getBody())
      .getArgument(capture.getOperandNumber() -
                   launch.getCaptures().getBeginOperandIndex());
}

static bool mayBeRead(Value array, SymbolTable &symbols) {
  return anyUse(array, [&](OpOperand &use) {
    if (isa<LaunchOp>(use.getOwner()))
      return mayBeRead(getParameter(use, symbols), symbols);
    return !isa<vector::StoreOp, vector::MaskedStoreOp, memref::StoreOp>(
        use.getOwner());
  });
}

/// The parameters, of the entry and of launch bodies, that always stand for an
/// argument that the program never reads.
static SmallVector<BlockArgument> findOutputs(func::FuncOp entry) {
  SymbolTable symbols(entry->getParentOp());
  llvm::MapVector<Value, bool> isOutput;
  for (Value array : llvm::make_filter_range(entry.getArguments(), isArray))
    isOutput[array] = !mayBeRead(array, symbols);
  // Equal nests share one body.
  entry.walk([&](LaunchOp launch) {
    for (OpOperand &capture : launch.getCapturesMutable()) {
      bool passesOutput = isOutput.lookup(capture.get());
      isOutput.try_emplace(getParameter(capture, symbols), true)
          .first->second &= passesOutput;
    }
  });
  SmallVector<BlockArgument> outputs;
  for (auto [parameter, holds] : isOutput)
    if (holds)
      outputs.push_back(cast<BlockArgument>(parameter));
  return outputs;
}

static Index countBytes(ImplicitLocOpBuilder &b, Value array) {
  auto type = cast<MemRefType>(array.getType());
  Index bytes = elementByteSize(type);
  for (int64_t dim : llvm::seq(type.getRank()))
    bytes = bytes * Index(b, b.createOrFold<memref::DimOp>(array, dim));
  return bytes;
}

/// Whether `output` is a large part of what its function moves through the last
/// cache, and that is more than the cache holds.
static Value overflowsCache(ImplicitLocOpBuilder &b, BlockArgument output,
                            int64_t cacheBytes) {
  auto isAbove = [&](const Index &bytes, int64_t limit) {
    Value value = bytes.getValue(b);
    return b.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::ugt, value,
        arith::ConstantIndexOp::create(b, limit));
  };
  Index total = 0;
  for (Value array :
       llvm::make_filter_range(output.getOwner()->getArguments(), isArray))
    total = total + countBytes(b, array);
  Value isLarge = isAbove(countBytes(b, output), cacheBytes / 2);
  return b.createOrFold<arith::AndIOp>(isLarge, isAbove(total, cacheBytes));
}

/// An update in place has just loaded each line, so streaming only slows it.
static Value unlessInPlace(ImplicitLocOpBuilder &b, Value condition,
                           BlockArgument output) {
  auto function = cast<func::FuncOp>(output.getOwner()->getParentOp());
  auto mayAlias = [&](BlockArgument parameter) {
    return isArray(parameter) &&
           !function.getArgAttr(parameter.getArgNumber(), "llvm.noalias");
  };
  for (BlockArgument other : function.getArguments()) {
    if (other == output || !mayAlias(other) || !mayAlias(output))
      continue;
    Value ours = memref::ExtractAlignedPointerAsIndexOp::create(b, output);
    Value theirs = memref::ExtractAlignedPointerAsIndexOp::create(b, other);
    condition = arith::AndIOp::create(
        b, condition,
        arith::CmpIOp::create(b, arith::CmpIPredicate::ne, ours, theirs));
  }
  return condition;
}

void cpu::markStreams(func::FuncOp entry, const Machine &machine,
                      LoweredProgram &lowered) {
  // Each output adds a test of every other array, and a core can combine the
  // writes of only a few streams.
  constexpr int maxStreams = 8;
  int64_t cacheBytes = std::max(machine.l2Bytes, machine.l3Bytes);
  DenseMap<Block *, int> streams;
  for (BlockArgument output : findOutputs(entry)) {
    auto isVectorStore = [](OpOperand &use) {
      return isa<vector::StoreOp>(use.getOwner());
    };
    if (!anyUse(output, isVectorStore) ||
        ++streams[output.getOwner()] > maxStreams)
      continue;
    auto b =
        ImplicitLocOpBuilder::atBlockBegin(output.getLoc(), output.getOwner());
    Value condition = overflowsCache(b, output, cacheBytes);
    if (matchPattern(condition, m_Zero()))
      continue;
    condition = unlessInPlace(b, condition, output);
    std::string name = "mr.stream." + std::to_string(lowered.streams.size());
    createCall(b, b.getLoc(), name, {condition, output});
    lowered.streams.push_back(std::move(name));
  }
}
