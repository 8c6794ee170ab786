// Recognition, against the interpreter. A random function of integer ops is
// analysed, each result of the analysis is built as IR beside the value that it
// describes, and the two are run on arguments that make the arithmetic wrap.

#include "lib/Analysis/IndexAnalysis.h"

#include "multiramp/IR/Ops.h"
#include "test/Unit/Interpreter/Fixture.h"
#include "test/Unit/Ramp/World.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace multiramp {
namespace {

constexpr int64_t kLanes = 12;

/// Adds random integer ops on scalars, and on vectors of `kLanes` lanes.
class RandomArithmetic {
public:
  RandomArithmetic(ImplicitLocOpBuilder &b, fuzz::Random &random,
                   ValueRange inputs)
      : values(inputs), b(b), random(random) {}

  void add() {
    Value a =
        values[values.size() - 1 -
               random.between(0, std::min<int64_t>(values.size() - 1, 5))];
    values.push_back(random.choose<Value>({
        {8, [&] { return ring(a); }},
        {6, [&] { return byConstant(a); }},
        {3, [&] { return cast(a); }},
        {4, [&] { return rearrange(a); }},
    }));
  }

  SmallVector<Value> values;

private:
  Value constant(Type type, int64_t value) {
    Type element = getElementTypeOrSelf(type);
    unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
    TypedAttr number = b.getIntegerAttr(element, APInt(64, value).trunc(width));
    if (auto vector = dyn_cast<VectorType>(type))
      number = DenseElementsAttr::get(vector, Attribute(number));
    return arith::ConstantOp::create(b, number);
  }

  Value binary(StringRef name, Value x, Value y) {
    return b.create(b.getLoc(), b.getStringAttr(name), {x, y}, x.getType())
        ->getResult(0);
  }

  Value ring(Value a) {
    auto peers = llvm::filter_to_vector(
        values, [&](Value value) { return value.getType() == a.getType(); });
    Value other =
        random.percent(60)
            ? random.pick(peers)
            : constant(a.getType(), random.oneOf<int64_t>(
                                        {0, 1, 2, 4, -1, -3, 100, 1L << 62}));
    Value result = binary(
        random.oneOf({"arith.addi", "arith.addi", "arith.subi", "arith.muli",
                      "arith.minsi", "arith.maxsi", "arith.minui"}),
        a, other);
    Operation *op = result.getDefiningOp();
    if (isa<arith::ArithIntegerOverflowFlagsInterface>(op) &&
        random.percent(30))
      op->setAttr("overflowFlags", b.getAttr<arith::IntegerOverflowFlagsAttr>(
                                       arith::IntegerOverflowFlags::nsw));
    return result;
  }

  Value byConstant(Value a) {
    if (random.percent(25)) {
      const char *shift =
          random.oneOf({"arith.shli", "arith.shrsi", "arith.shrui"});
      return binary(shift, a,
                    constant(a.getType(), random.oneOf({0, 1, 2, 7})));
    }
    const char *name =
        random.oneOf({"arith.floordivsi", "arith.floordivsi", "arith.divsi",
                      "arith.divui", "arith.remsi", "arith.remui",
                      "arith.ceildivsi", "arith.ceildivui", "arith.andi"});
    return binary(
        name, a,
        constant(a.getType(), random.oneOf({1, 2, 3, 3, 4, 4, 7, -2, -4})));
  }

  Value cast(Value a) {
    Type from = getElementTypeOrSelf(a);
    auto to = random.oneOf<Type>(
        {b.getI8Type(), b.getI32Type(), b.getI64Type(), b.getIndexType()});
    if (from == to)
      return a;
    bool isSigned = random.percent(50);
    StringRef name = isSigned ? "arith.extsi" : "arith.extui";
    if (from.isIndex() || to.isIndex())
      name = isSigned ? "arith.index_cast" : "arith.index_castui";
    else if (to.getIntOrFloatBitWidth() < from.getIntOrFloatBitWidth())
      name = "arith.trunci";
    if (auto vector = dyn_cast<VectorType>(a.getType()))
      to = vector.clone(to);
    return b.create(b.getLoc(), b.getStringAttr(name), a, to)->getResult(0);
  }

  Value rearrange(Value a) {
    auto shape = random.oneOf<Shape>({{12}, {3, 4}, {6, 2}, {2, 3, 2}});
    auto type = VectorType::get(shape, getElementTypeOrSelf(a));
    if (auto vector = dyn_cast<VectorType>(a.getType())) {
      auto order = llvm::to_vector(llvm::seq(vector.getRank()));
      random.shuffle(order);
      return vector::ShapeCastOp::create(
          b, type, vector::TransposeOp::create(b, a, order));
    }
    if (!a.getType().isIndex() || random.percent(20))
      return vector::BroadcastOp::create(b, type, a);
    SmallVector<OpFoldResult> strides;
    for (size_t k = 0; k < shape.size(); ++k)
      strides.push_back(random.percent(15) ? OpFoldResult(values.front())
                                           : b.getIndexAttr(random.oneOf(
                                                 {0, 1, 1, 2, 4, -1})));
    return RampOp::create(b, shape, a, strides);
  }

  ImplicitLocOpBuilder &b;
  fuzz::Random &random;
};

/// The loop runs at most three times, each with a row of %out for the value and
/// a row for what the analysis made of it.
constexpr StringLiteral kFrame = R"(
  func.func @main(%x: index, %y: i32, %z: i8, %out: memref<3x2x12xindex>) {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c12 = arith.constant 12 : index
    %upper = arith.minsi %x, %c12 : index
    scf.for %i = %c2 to %upper step %c4 {
      %trip = arith.divui %i, %c4 : index
    }
    return
  })";

class Experiment {
public:
  Experiment(fuzz::Random &random, IndexAnalysis::Overflow overflow)
      : random(random), overflow(overflow), module(interp::parse(kFrame)),
        function(module->lookupSymbol<func::FuncOp>("main")),
        loop(*function.getOps<scf::ForOp>().begin()),
        b(loop.getLoc(), loop.getBody()->getTerminator()), analysis(overflow) {}

  /// Returns whether a value was recognised, and compared.
  bool run() {
    RandomArithmetic arithmetic(
        b, random,
        {function.getArgument(0), function.getArgument(1),
         function.getArgument(2), loop.getInductionVar()});
    for (int64_t ops = random.between(1, 9); ops > 0; --ops)
      arithmetic.add();
    Value value = arithmetic.values.back();
    FailureOr<LaneIndex> index = analysis.lanes(value);
    if (failed(index))
      return false;
    range = analysis.range(value);

    Value actual = flatten(value);
    if (overflow == IndexAnalysis::Overflow::Undefined)
      useAsSubscripts(arithmetic.values);
    store(actual, 0);
    SmallVector<int64_t> offsets(index->offsets());
    offsets.resize(kLanes);
    Value ramp = flatten(analysis.materialize(b, b.getLoc(), index->ramp()));
    store(arith::AddIOp::create(
              b, ramp,
              arith::ConstantOp::create(b, b.getIndexVectorAttr(offsets))),
          1);

    bool compared = false;
    for (int trial = 0; trial < 8 && !testing::Test::HasFailure(); ++trial)
      compared |= compare();
    return compared;
  }

private:
  /// As a `vector<12xindex>`.
  Value flatten(Value value) {
    auto type = VectorType::get(kLanes, getElementTypeOrSelf(value));
    if (isa<VectorType>(value.getType()))
      value = vector::ShapeCastOp::create(b, type, value);
    else
      value = vector::BroadcastOp::create(b, type, value);
    return b.createOrFold<arith::IndexCastOp>(type.clone(b.getIndexType()),
                                              value);
  }

  void store(Value lanes, int64_t row) {
    vector::StoreOp::create(b, lanes, function.getArgument(3),
                            ValueRange{loop.getBody()->front().getResult(0),
                                       arith::ConstantIndexOp::create(b, row),
                                       arith::ConstantIndexOp::create(b, 0)});
  }

  /// Makes the interpreter refuse a run in which an index overflows.
  void useAsSubscripts(ValueRange values) {
    Value zero = arith::ConstantIndexOp::create(b, 0);
    for (Value value : values) {
      Operation *op = value.getDefiningOp();
      if (isa_and_present<arith::ArithIntegerOverflowFlagsInterface>(op) &&
          getElementTypeOrSelf(value).isIndex())
        op->setAttr("overflowFlags", b.getAttr<arith::IntegerOverflowFlagsAttr>(
                                         arith::IntegerOverflowFlags::nsw));
      Value flat = flatten(value);
      Value cleared = arith::AndIOp::create(b, flat, flatten(zero));
      LoadOp::create(b, cleared.getType(), function.getArgument(3),
                     ValueRange{zero, zero, cleared}, Value());
    }
  }

  bool compare() {
    auto any = [&] {
      return random.oneOf<int64_t>({random.between(-9, 9),
                                    random.between(3, 20), 127, -128, INT32_MAX,
                                    INT32_MIN});
    };
    int64_t x = random.oneOf<int64_t>({random.between(3, 20), 1 << 20});
    // Twice this wraps. Nearer the limit, the IR that is built for a quotient
    // can overflow where the source does not: (x - 1) / 7 is (x + 6) / 7 - 1.
    if (overflow == IndexAnalysis::Overflow::Wraps && random.percent(40))
      x = (int64_t{1} << 62) + random.between(0, 5);
    std::vector<int64_t> out(kLanes * 2 * 3);
    interp::Outcome outcome = interp::interpret(
        *module, {interp::scalar(x), interp::scalar(any()),
                  interp::scalar(any()), interp::arrayOf(out, {3, 2, kLanes})});
    if (!outcome.error.empty())
      return false;
    for (int64_t trip = 0; 2 + (4 * trip) < std::min<int64_t>(x, 12); ++trip) {
      ArrayRef rows = ArrayRef(out).slice(trip * 2 * kLanes, 2 * kLanes);
      auto isInRange = [&](int64_t lane) { return isIn(lane, range); };
      EXPECT_TRUE(rows.take_front(kLanes) == rows.take_back(kLanes) &&
                  llvm::all_of(rows, isInRange))
          << testing::PrintToString(rows) << " in " << range.min << " to "
          << range.max << ", for x = " << x << "\n"
          << llvm::formatv("{0}", *module).str();
    }
    return !testing::Test::HasFailure();
  }

  fuzz::Random &random;
  IndexAnalysis::Overflow overflow;
  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
  scf::ForOp loop;
  ImplicitLocOpBuilder b;
  IndexAnalysis analysis;
  Interval range;
};

TEST(IndexAnalysis, AgreesWithWrappingArithmetic) {
  forAllWorlds(70, [](World &world) {
    return Experiment(world.random, IndexAnalysis::Overflow::Wraps).run();
  });
}

TEST(IndexAnalysis, AgreesWhereNoIndexOverflows) {
  forAllWorlds(70, [](World &world) {
    return Experiment(world.random, IndexAnalysis::Overflow::Undefined).run();
  });
}

/// The lanes of %r, which `ops` define from the index %x and the i32 %y.
std::string recognise(StringRef ops) {
  OwningOpRef<ModuleOp> module = interp::parse(
      ("func.func @main(%x: index, %y: i32) {" + ops + " return }").str());
  Block &body = module->lookupSymbol<func::FuncOp>("main").front();
  FailureOr<LaneIndex> index =
      IndexAnalysis().lanes(body.back().getPrevNode()->getResult(0));
  if (failed(index))
    return "unrelated";
  return testing::PrintToString(index->ramp());
}

// Soundness alone would be met by recognising nothing.
TEST(IndexAnalysis, RecognisesWhatIsProvedAndNoMore) {
  std::string evenRamp = R"(
    %c2 = arith.constant 2 : index
    %two = arith.constant dense<2> : vector<8xindex>
    %even = arith.muli %x, %c2 : index
    %v = mr.ramp %even [1] : vector<8xindex> )";
  EXPECT_EQ(
      recognise(evenRamp + "%r = arith.floordivsi %v, %two : vector<8xindex>"),
      testing::PrintToString(MultiRamp(Symbol::variable(0), {{1, 4}, {0, 2}})));
  // Truncation differs from flooring on negative lanes.
  EXPECT_EQ(recognise(evenRamp + "%r = arith.divsi %v, %two : vector<8xindex>"),
            "unrelated");

  auto widenedSum = [](const std::string &flags) {
    return recognise(R"(
      %steps = arith.constant dense<[0, 1, 2]> : vector<3xi32>
      %base = vector.broadcast %y : i32 to vector<3xi32>
      %sum = arith.addi %base, %steps )" +
                     flags + R"( : vector<3xi32>
      %r = arith.index_cast %sum : vector<3xi32> to vector<3xindex>)");
  };
  EXPECT_EQ(widenedSum("overflow<nsw>"),
            testing::PrintToString(MultiRamp(Symbol::variable(0), {{1, 3}})));
  EXPECT_EQ(widenedSum(""), "unrelated");
}

TEST(IndexAnalysis, FollowsChangesThatItIsToldOf) {
  OwningOpRef<ModuleOp> module = interp::parse(R"(
    func.func @main(%s: index, %t: index) -> index {
      %opaque = arith.xori %s, %t : index
      %twice = arith.addi %opaque, %opaque : index
      %three = arith.constant 3 : index
      return %twice : index
    })");
  Block &body = module->lookupSymbol<func::FuncOp>("main").front();
  Operation *opaque = &body.front(), *twice = opaque->getNextNode();
  Value three = twice->getNextNode()->getResult(0);
  IndexAnalysis analysis;
  auto sumOf = [&] { return analysis.polynomial(twice->getResult(0)); };
  EXPECT_EQ(analysis.sourceOf(sumOf().terms()[0].factors[0]),
            opaque->getResult(0));

  opaque->getResult(0).replaceAllUsesWith(body.getArgument(0));
  analysis.forget(opaque->getResults());
  opaque->erase();
  EXPECT_EQ(analysis.sourceOf(sumOf().terms()[0].factors[0]),
            body.getArgument(0));

  twice->setOperands({three, three});
  analysis.reconsider(twice->getResults());
  EXPECT_EQ(sumOf().asConstant(), 6);
}

TEST(IndexAnalysis, TheBuiltAliasTestImpliesDistinctLanes) {
  OwningOpRef<ModuleOp> module = interp::parse(R"(
    func.func @main(%s: index, %t: index) -> i1 {
      %v = mr.ramp %s [%s, %t, 2] : vector<2x3x2xindex>
      %unused = arith.constant false
      return %unused : i1
    })");
  Block &body = module->lookupSymbol<func::FuncOp>("main").front();
  IndexAnalysis analysis;
  AliasFreedom test =
      aliasFree(analysis.lanes(body.front().getResult(0))->ramp());
  OpBuilder builder(&body.back());
  body.back().setOperand(0,
                         analysis.materialize(builder, module->getLoc(), test));

  int passes = 0;
  const Lanes strides = {0, 1, -2, 3, -3, 8, 9, -9, 30, INT64_MIN, INT64_MAX};
  for (uint64_t s : strides) {
    for (uint64_t t : strides) {
      std::set<uint64_t> lanes;
      for (const Shape &c : coordinatesOf({2, 3, 2}))
        lanes.insert((c[0] * s) + (c[1] * t) + (c[2] * 2));
      int64_t holds =
          interp::interpret(*module, {interp::Scalar{s}, interp::Scalar{t}})
              .results.at(0);
      EXPECT_TRUE(holds == 0 || lanes.size() == 12) << s << ", " << t;
      passes += holds;
    }
  }
  // Those with |t| > 2 and |s| > 2 + 2|t|.
  EXPECT_EQ(passes, 9);
}

} // namespace
} // namespace multiramp
