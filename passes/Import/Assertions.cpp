#include "passes/Import/Assertions.h"

#include "lib/Analysis/Speculation.h"
#include "lib/IR/CheckMessages.h"
#include "lib/IR/Elements.h"
#include "multiramp/IR/LaunchOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::arith;
using namespace multiramp;

static void replaceByCheck(OpBuilder &b, cf::AssertOp assertion, Value holds) {
  std::string message = locateCheck(assertion.getLoc()) + "assertion failed: " +
                        escapeForCheck(assertion.getMsg());
  CheckOp::create(b, assertion.getLoc(), holds, message, ValueRange());
  assertion.erase();
}

namespace {
/// Computes again, at the start of a function, all that its arguments decide.
class AssertionHoister {
public:
  explicit AssertionHoister(FunctionOpInterface function)
      : b(ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                             &function.front())) {
    for (Value argument : function.front().getArguments())
      known.map(argument, argument);
  }

  void run() {
    Block &entry = *b.getBlock();
    Block::iterator end = b.getInsertionPoint();
    visit(llvm::make_range(end, entry.end()), constant(b.getI1Type(), -1));
    for (auto [assertion, holds] : decided) {
      b.setInsertionPointAfterValue(holds);
      replaceByCheck(b, assertion, holds);
    }
    for (Operation *copy : llvm::reverse(copies))
      if (isOpTriviallyDead(copy))
        copy->erase();
  }

private:
  /// The ops run exactly if `isReached` holds.
  void visit(llvm::iterator_range<Block::iterator> ops, Value isReached) {
    for (Operation &op : ops) {
      if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
        if (Value holds = known.lookupOrNull(assertion.getArg()))
          decided.emplace_back(
              assertion,
              make<SelectOp>(isReached, holds, constant(b.getI1Type(), -1)));
      } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
        visitBranch(branch, isReached);
      } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
        visitLoop(*loop.getBody(), loop.getLowerBound(), loop.getUpperBound(),
                  loop.getUnsignedCmp(), isReached);
      } else if (auto loop = dyn_cast<scf::ParallelOp>(op)) {
        visitLoop(*loop.getBody(), loop.getLowerBound(), loop.getUpperBound(),
                  false, isReached);
      } else if (isa<scf::WhileOp, memref::AllocaScopeOp>(op)) {
        visit(op.getRegion(0).front(), isReached);
      } else if (auto dim = dyn_cast<memref::DimOp>(op)) {
        learnSize(dim);
      } else if (isa<ArithDialect, math::MathDialect>(op.getDialect()) &&
                 areKnown(op.getOperands())) {
        learn(&op);
      }
    }
  }

  void visitBranch(scf::IfOp branch, Value isReached) {
    Value condition = known.lookupOrNull(branch.getCondition());
    if (!condition)
      return;
    Value no = constant(b.getI1Type(), 0);
    Value takesThen = make<SelectOp>(isReached, condition, no);
    visit(*branch.thenBlock(), takesThen);
    if (!branch.elseBlock())
      return;
    visit(*branch.elseBlock(), make<XOrIOp>(isReached, takesThen));
    for (auto [result, x, y] :
         llvm::zip(branch.getResults(), branch.thenYield().getResults(),
                   branch.elseYield().getResults()))
      if (areKnown({x, y}) && !isa<MemRefType>(result.getType()))
        known.map(result,
                  make<SelectOp>(condition, known.lookup(x), known.lookup(y)));
  }

  void visitLoop(Block &body, ValueRange lowers, ValueRange uppers,
                 bool isUnsigned, Value isReached) {
    if (!areKnown(lowers) || !areKnown(uppers))
      return;
    for (auto [lower, upper] : llvm::zip(lowers, uppers)) {
      Value runs =
          make<CmpIOp>(isUnsigned ? CmpIPredicate::ult : CmpIPredicate::slt,
                       known.lookup(lower), known.lookup(upper));
      isReached = make<SelectOp>(isReached, runs, constant(b.getI1Type(), 0));
    }
    visit(body, isReached);
  }

  void learnSize(memref::DimOp dim) {
    std::optional<int64_t> position = dim.getConstantIndex();
    if (!position || *position < 0 ||
        *position >= cast<ShapedType>(dim.getSource().getType()).getRank())
      return;
    // Folding looks through allocations, subviews and casts.
    SmallVector<OpFoldResult> folded;
    while (succeeded(dim->fold(folded)) && folded.empty())
      ;
    if (folded.empty()) {
      if (areKnown(dim->getOperands()))
        learn(dim);
    } else if (std::optional<int64_t> size = getConstantIntValue(folded[0])) {
      known.map(dim.getResult(), constant(b.getIndexType(), *size));
    } else if (Value size = known.lookupOrNull(cast<Value>(folded[0]))) {
      known.map(dim.getResult(), size);
    }
  }

  void learn(Operation *op) {
    if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<ShapedType>))
      return;
    Value divisor = mayTrap(op) ? safeDivisorOf(op) : Value();
    copies.push_back(b.clone(*op, known));
    if (divisor)
      copies.back()->setOperand(1, divisor);
  }

  /// Where the original division traps, the call fails before any assertion
  /// uses its result. The copy only has to survive.
  Value safeDivisorOf(Operation *division) {
    Value dividend = known.lookup(division->getOperand(0));
    Value divisor = known.lookup(division->getOperand(1));
    Type type = divisor.getType();
    auto equals = [&](Value value, int64_t number) {
      return make<CmpIOp>(CmpIPredicate::eq, value, constant(type, number));
    };
    Value traps = equals(divisor, 0);
    if (!isa<DivUIOp, RemUIOp, CeilDivUIOp>(division)) {
      Value isLeast = equals(dividend, llvm::minIntN(elementBitWidth(type)));
      traps = make<OrIOp>(traps, make<AndIOp>(isLeast, equals(divisor, -1)));
    }
    return make<SelectOp>(traps, constant(type, 1), divisor);
  }

  bool areKnown(ValueRange values) const {
    return llvm::all_of(values,
                        [&](Value value) { return known.contains(value); });
  }

  template <typename Op, typename... Args>
  Value make(Args... args) {
    copies.push_back(Op::create(b, args...));
    return copies.back()->getResult(0);
  }

  Value constant(Type type, int64_t value) {
    return make<ConstantOp>(b.getIntegerAttr(type, value));
  }

  ImplicitLocOpBuilder b;
  /// From a value to its copy at the start.
  IRMapping known;
  SmallVector<Operation *> copies;
  SmallVector<std::pair<cf::AssertOp, Value>> decided;
};
} // namespace

void multiramp::hoistAssertions(FunctionOpInterface function) {
  if (function.walk([](cf::AssertOp) { return WalkResult::interrupt(); })
          .wasInterrupted())
    AssertionHoister(function).run();
}

void multiramp::lowerAssertions(Operation *root) {
  root->walk([](cf::AssertOp assertion) {
    OpBuilder b(assertion);
    replaceByCheck(b, assertion, assertion.getArg());
  });
}

void multiramp::dropAssertions(Operation *root) {
  root->walk([](cf::AssertOp assertion) { assertion.erase(); });
}
