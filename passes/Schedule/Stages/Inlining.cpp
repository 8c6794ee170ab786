// Which stages are computed at each load of their temporary. That saves a store
// and the traffic to memory, and repeats the work for each distinct element
// that a point of the consumer needs.

#include "passes/Schedule/Steps.h"

#include "lib/Analysis/Cost.h"
#include "lib/Analysis/Producer.h"
#include "lib/IR/Loops.h"
#include "lib/IR/Schedule.h"
#include "lib/IR/Walks.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::schedule;

/// The instructions that may be repeated at each point, which is about what a
/// store and a load through the caches cost. A load counts as `loadCost`.
static constexpr int64_t maxRepeated = 18, loadCost = 2;
/// The most instructions that inlining brings into one nest.
static constexpr int64_t maxInNest = 1024;

namespace {
/// One evaluation of a stage's body, for a point of the nest that will hold it.
struct Instance {
  Operation *nest;
  /// The stage's counters, in the variables of `nest`.
  SmallVector<Polynomial, 4> point;
  /// Tells apart the instances whose subscripts the algebra cannot compare.
  int64_t opaque = 0;

  bool operator==(const Instance &) const = default;
};

struct InlinedStage {
  memref::StoreOp store;
  SmallVector<Instance, 0> instances;
};

class InliningChooser {
public:
  /// The consumers come first, so that each stage knows how often it is needed.
  void choose(Block &block) {
    for (Operation &op : llvm::reverse(block)) {
      std::optional<Stage> stage = Stage::match(&op, analysis);
      std::optional<Producer> producer =
          stage ? Producer::match(*stage, analysis) : std::nullopt;
      if (producer && !contains(&op, wantsLanes) && !producer->loads.empty())
        consider(*stage, *producer);
    }
  }

private:
  /// Whether each iteration of the loops around `load` needs another element.
  bool isOneToOne(memref::LoadOp load, Operation *consumer) {
    for (Operation *op = load; op != consumer;) {
      op = op->getParentOp();
      auto loop = dyn_cast<scf::ForOp>(op);
      if (!loop && isa<LoopLikeOpInterface>(op))
        return false;
      auto isCountedAlone = [&](Value subscript) {
        DenseSet<Value> behind = arithmeticBehind(subscript, consumer);
        return behind.contains(loop.getInductionVar()) &&
               llvm::count_if(behind, [&](Value value) {
                 return findLoopCountedBy(value) &&
                        isDefinedInside(value, consumer);
               }) == 1;
      };
      if (loop && llvm::none_of(load.getIndices(), isCountedAlone))
        return false;
    }
    return true;
  }

  void addInstances(memref::LoadOp load, Operation *consumer,
                    SmallVectorImpl<Instance> &all) {
    SmallVector<Polynomial, 4> point;
    for (Value subscript : load.getIndices())
      point.push_back(analysis.polynomial(subscript));
    auto add = [&](const Instance &instance) {
      if (!llvm::is_contained(all, instance))
        all.push_back(instance);
    };
    auto found = inlined.find(consumer);
    if (found == inlined.end())
      return add({consumer, point});

    OperandRange counters = found->second.store.getIndices();
    for (const Instance &outer : found->second.instances) {
      Instance instance = {outer.nest, {}, outer.opaque};
      for (const Polynomial &subscript : point)
        instance.point.push_back(
            subscript.substitute([&](const Symbol &variable) -> Polynomial {
              Value source = analysis.sourceOf(variable);
              if (auto counter = llvm::find(counters, source);
                  counter != counters.end())
                return outer.point[counter - counters.begin()];
              if (isDefinedInside(source, consumer) &&
                  found->second.instances.size() > 1)
                instance.opaque = ++opaqueCount;
              return variable;
            }));
      add(instance);
    }
  }

  void consider(const Stage &stage, const Producer &producer) {
    scf::ForOp root = stage.getRoot();
    int64_t arithmetic = 0, loads = 0;
    DenseSet<Value> addressing = findAddressing(root);
    root.walk([&](Operation *op) {
      if (isa<memref::LoadOp>(op))
        ++loads;
      else if (op->getNumResults() == 1 &&
               !addressing.contains(op->getResult(0)))
        arithmetic += isSlow(op) ? maxRepeated : estimateInstructions(op);
    });
    bool hasLoops = stage.hasLoopsInside(stage.band.size());

    SmallVector<Instance, 0> instances;
    bool isReused = false;
    for (memref::LoadOp load : producer.loads) {
      Operation *consumer = root->getBlock()->findAncestorOpInBlock(*load);
      bool isOnce = isOneToOne(load, consumer);
      isReused |= !isOnce || reused.contains(consumer);
      // A reduction keeps its register tile only among its consumer's points.
      if (hasLoops && !isAmongPoints(load, consumer))
        return;
      addInstances(load, consumer, instances);
      if (std::ssize(instances) > maxInNest)
        return;
    }
    auto uses = std::ssize(instances);
    int64_t repeated = (uses - 1) * arithmetic +
                       std::max<int64_t>(loads - 1, 0) * loadCost * uses;
    bool isFree = arithmetic == 0 && loads <= 1 && !hasLoops;
    if (!isFree &&
        (isReused || (uses > 1 && (hasLoops || repeated > maxRepeated))))
      return;
    // Two reductions in one nest could not both be blocked.
    for (const Instance &instance : instances)
      if (sizes[instance.nest] + uses * (arithmetic + loads) > maxInNest ||
          (hasLoops && !reducing.insert(instance.nest).second))
        return;

    for (const Instance &instance : instances)
      sizes[instance.nest] += arithmetic + loads;
    if (isReused)
      reused.insert(root);
    inlined[root] = {producer.store, std::move(instances)};
    editSchedule(root, [](Schedule &schedule) { schedule.inlined = true; });
  }

  static bool isSlow(Operation *op) {
    return isa<arith::DivFOp>(op) || estimateInstructions(op) > 1;
  }

  /// Whether `load` will run unconditionally, in a band with no other loop.
  bool isAmongPoints(memref::LoadOp load, Operation *consumer) {
    std::optional<Stage> stage = Stage::match(consumer, analysis);
    if (!stage || load->getParentOp() != stage->band.back() ||
        stage->hasLoopsInside(stage->band.size()))
      return false;
    auto found = inlined.find(consumer);
    return found == inlined.end() ||
           llvm::all_of(
               found->second.store.getMemref().getUsers(),
               [&](Operation *user) {
                 auto next = dyn_cast<memref::LoadOp>(user);
                 return !next ||
                        isAmongPoints(
                            next,
                            consumer->getBlock()->findAncestorOpInBlock(*next));
               });
  }

  IndexAnalysis analysis;
  DenseMap<Operation *, InlinedStage> inlined;
  /// The instructions that each nest has gained.
  DenseMap<Operation *, int64_t> sizes;
  /// The inlined stages that run many times for one element, and the nests that
  /// have gained a reduction.
  DenseSet<Operation *> reused, reducing;
  int64_t opaqueCount = 0;
};
} // namespace

void schedule::chooseInlining(func::FuncOp function, const Machine &) {
  function.walk([](Block *block) {
    if (llvm::any_of(*block, llvm::IsaPred<scf::ForOp>))
      InliningChooser().choose(*block);
  });
}
