#include "Language.h"

#include <algorithm>

namespace {

class Lowering {
public:
  Lowering(const Statement &statement, const Arrays &arrays)
      : statement(statement), target(statement.target), arrays(arrays) {}

  Program run() {
    declare(target);
    size_t rank = target.operands.size();
    if (indices.size() != rank)
      refuse(target.location,
             "each subscript on the left must be an index of its own");
    declare(statement.value);
    bool isSum = indices.size() > rank;
    if (isSum && (statement.kind == Statement::Assign || readsTarget))
      refuse(target.location,
             "a sum needs +=, and must not read what it adds to");

    std::vector<mr::Range> kept, summed;
    for (const Index &index : indices)
      (kept.size() < rank ? kept : summed).emplace_back(index.extent);
    b.setLocation(target.location);
    if (rank == 0)
      emitScalar(summed);
    else
      emitArray(kept, summed);
    return {b.finish(), parameters};
  }

private:
  struct Index {
    std::string name;
    int64_t size;
    mr::Value extent;
  };

  /// Declares a parameter for each array. A subscript that is a bare name is an
  /// index, which ranges over that dimension.
  void declare(const Expression &node) {
    auto found = arrays.find(node.name);
    if (node.kind != Expression::Name || found == arrays.end()) {
      if (node.kind == Expression::Name && !node.operands.empty())
        refuse(node.location, "unknown array '" + node.name + "'");
      for (const Expression &operand : node.operands)
        declare(operand);
      return;
    }
    const std::vector<int64_t> &sizes = found->second.getLayout().sizes;
    b.setLocation(node.location);
    if (!handles.contains(node.name)) {
      mr::Access access =
          &node == &target ? mr::Access::ReadWrite : mr::Access::Read;
      handles.emplace(node.name,
                      b.parameter(mr::ScalarType::F32,
                                  static_cast<int>(sizes.size()), access,
                                  {.name = node.name, .noalias = true}));
      parameters.push_back(node.name);
    } else if (node.name == target.name) {
      readsTarget = true;
      if (!std::ranges::equal(node.operands, target.operands, isSameIndex))
        refuse(node.location,
               "this reads an element that another index writes");
    }
    if (node.operands.size() != sizes.size())
      refuse(node.location,
             node.name + " has rank " + std::to_string(sizes.size()));
    for (size_t k = 0; k < sizes.size(); ++k)
      if (const Expression &subscript = node.operands[k]; isIndex(subscript))
        addIndex({subscript.name, sizes[k], handles.at(node.name).dim(k)},
                 subscript.location);
  }

  void addIndex(const Index &index, const mr::SourceLocation &at) {
    auto known = std::ranges::find(indices, index.name, &Index::name);
    if (known == indices.end())
      indices.push_back(index);
    else if (known->size != index.size)
      refuse(at, index.name + " runs to both " + std::to_string(known->size) +
                     " and " + std::to_string(index.size));
  }

  static bool isIndex(const Expression &node) {
    return node.kind == Expression::Name && node.operands.empty();
  }
  static bool isSameIndex(const Expression &x, const Expression &y) {
    return isIndex(x) && x.name == y.name;
  }

  /// Every element is independent of the others, so those loops are parallel.
  void emitArray(const std::vector<mr::Range> &kept,
                 const std::vector<mr::Range> &summed) {
    mr::Lanes lanes{std::vector<int64_t>(kept.size(), 1)};
    lanes.counts.back() = 16;
    // A tile of sums stays in registers.
    if (!summed.empty() && kept.size() > 1)
      std::ranges::copy(mr::lanes(6, 64).counts, lanes.counts.end() - 2);

    counters = b.beginParallel(kept, lanes);
    mr::Values element = counters;
    for (const mr::Range &range : summed)
      counters.push_back(b.beginLoop(range));
    assign(element, emit(statement.value, mr::ScalarType::F32));
    for (size_t k = 0; k < summed.size(); ++k)
      b.endLoop();
    b.endParallel();
  }

  void emitScalar(const std::vector<mr::Range> &summed) {
    if (summed.empty())
      return assign({}, emit(statement.value, mr::ScalarType::F32));
    mr::Variable sum = b.variable(0.0F);
    b.parallel(summed, mr::lanes(16), [&](const mr::Values &all) {
      counters = all;
      sum += emit(statement.value, mr::ScalarType::F32);
    });
    assign({}, sum);
  }

  void assign(const mr::Values &element, const mr::Value &value) {
    b.setLocation(target.location);
    if (statement.kind == Statement::Accumulate)
      handles.at(target.name)(element) += value;
    else
      handles.at(target.name)(element) = value;
  }

  /// Numbers and indices get the type `type`, which is index inside a subscript
  /// and float elsewhere.
  mr::Value emit(const Expression &node, mr::ScalarType type) {
    mr::Values operands;
    for (const Expression &operand : node.operands)
      operands.push_back(emit(operand, node.kind == Expression::Name
                                           ? mr::ScalarType::Index
                                           : type));
    b.setLocation(node.location);
    if (node.kind == Expression::Operation)
      return b.apply(node.op, operands);
    if (node.kind == Expression::Number) {
      auto whole = static_cast<int32_t>(std::min(node.number, 2e9));
      bool isWhole = type == mr::ScalarType::Index && whole == node.number;
      return b.constant(type, isWhole ? mr::Value(whole) : node.number);
    }
    auto index = std::ranges::find(indices, node.name, &Index::name);
    if (index != indices.end() && isIndex(node))
      return b.cast(type, counters[index - indices.begin()]);
    if (!handles.contains(node.name))
      refuse(node.location,
             "'" + node.name +
                 "' is neither an array here nor a subscript of one");
    return b.load(handles.at(node.name), operands);
  }

  const Statement &statement;
  const Expression &target;
  const Arrays &arrays;
  mr::Builder b{"statement", mr::FloatMode::Fast};
  std::map<std::string, mr::Array> handles;
  std::vector<std::string> parameters;
  /// The indices of the left-hand side come first. The counters are in the same
  /// order.
  std::vector<Index> indices;
  mr::Values counters;
  bool readsTarget = false;
};

} // namespace

Program lower(const Statement &statement, const Arrays &arrays) {
  return Lowering(statement, arrays).run();
}
