#include "codegen/GPU/Checks/CheckReporter.h"

#include "lib/IR/Copies.h"
#include "lib/Runtime/Artifact/CheckRecordLayout.h"
#include "lib/Transforms/ControlFlow.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace multiramp;

static constexpr StringLiteral recordAccessAttrName = "mr.check_record";

/// Kernels see the record as 32-bit words, whose atomics every device has.
static constexpr int64_t wordBytes = 4;

static_assert(std::size(CheckRecordLayout().values) == CheckOp::maxValues);

int64_t CheckMessageTable::add(ArrayAttr row) {
  auto [entry, isNew] = sites.try_emplace(row, std::ssize(texts) + 1);
  if (isNew)
    for (StringRef text : row.getAsValueRange<StringAttr>())
      texts.push_back(text.str());
  return entry->second;
}

bool multiramp::accessesCheckRecord(Operation *op) {
  return op->hasAttr(recordAccessAttrName);
}

static Value wordAt(ImplicitLocOpBuilder &b, size_t byteOffset) {
  return Index(static_cast<int64_t>(byteOffset) / wordBytes).getValue(b);
}

static Value isZero(ImplicitLocOpBuilder &b, Value word) {
  return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, word,
                               arith::ConstantIntOp::create(b, 0, 32));
}

CheckReporter::CheckReporter(gpu::GPUFuncOp kernel, CheckMessageTable &messages)
    : messages(messages) {
  unsigned position = kernel.getNumArguments();
  auto type = MemRefType::get({sizeof(CheckRecordLayout) / wordBytes},
                              IntegerType::get(kernel.getContext(), 32));
  (void)kernel.insertArgument(position, type, {}, kernel.getLoc());
  record = kernel.getArgument(position);
}

Value CheckReporter::isClear(ImplicitLocOpBuilder &b) const {
  Value where = wordAt(b, offsetof(CheckRecordLayout, site));
  return isZero(b, memref::LoadOp::create(b, record, where));
}

Value CheckReporter::isClearNow(ImplicitLocOpBuilder &b) const {
  return claim(b, arith::ConstantIntOp::create(b, 0, 32));
}

Value CheckReporter::claim(ImplicitLocOpBuilder &b, Value site) const {
  Value where = wordAt(b, offsetof(CheckRecordLayout, site));
  Value zero = arith::ConstantIntOp::create(b, 0, 32);
  auto swap =
      CompareAndSwapOp::create(b, b.getI32Type(), record, where, zero, site);
  swap->setAttr(recordAccessAttrName, b.getUnitAttr());
  return isZero(b, swap);
}

Value CheckReporter::siteOf(ImplicitLocOpBuilder &b, CheckOp check) {
  ArrayAttr copies = findMessagesOfCopies(check);
  Value first = arith::ConstantIntOp::create(
      b, messages.add(copies ? copies : b.getArrayAttr(check.getMessageAttr())),
      32);
  if (!copies)
    return first;
  return arith::AddIOp::create(
      b, first,
      arith::IndexCastOp::create(b, b.getI32Type(), getCopyNumber(check)));
}

void CheckReporter::storeValue(ImplicitLocOpBuilder &b, size_t position,
                               Value value) const {
  size_t offset =
      offsetof(CheckRecordLayout, values) + position * sizeof(int64_t);
  auto storeLowWord = [&](Value bits, size_t at) {
    Value word = arith::IndexCastOp::create(b, b.getI32Type(), bits);
    memref::StoreOp::create(b, word, record, wordAt(b, at));
  };
  storeLowWord(value, offset);
  storeLowWord(arith::ShRUIOp::create(b, value, Index(32).getValue(b)),
               offset + wordBytes);
}

void CheckReporter::report(ImplicitLocOpBuilder &b, ArrayRef<CheckOp> checks) {
  // The site and then the values, of the first check that fails.
  ValueList fields;
  for (CheckOp check : llvm::reverse(checks)) {
    ValueList own = {siteOf(b, check)};
    llvm::append_range(own, check.getValues());
    for (auto [field, value] : llvm::zip(fields, own))
      field =
          b.createOrFold<arith::SelectOp>(check.getCondition(), field, value);
    if (own.size() > fields.size())
      llvm::append_range(fields, ArrayRef(own).drop_front(fields.size()));
  }
  emitIf(b, claim(b, fields.front()), [&] {
    for (auto [position, value] : llvm::enumerate(llvm::drop_begin(fields)))
      storeValue(b, position, value);
  });
}
