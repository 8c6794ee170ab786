// Parallel loops. A combiner of `scf.reduce` joins two scalars, so one that has
// several variables gets their bits packed into one integer.

#include "lib/Builder/Print/Printer.h"

using namespace multiramp;
using namespace multiramp::recording;

std::vector<const Scope *> Printer::findCombiners(const Scope &loop) const {
  std::vector<const Scope *> combiners;
  for (const auto &[variable, reduction] : loop.reductions)
    if (const Scope &combiner = program.scopes[reduction.combiner];
        variable == combiner.targets.front())
      combiners.push_back(&combiner);
  return combiners;
}

Tuple Printer::getTargets(const Scope &combiner) const {
  Tuple tuple;
  for (ArrayId variable : combiner.targets)
    tuple.add(held[variable], program.arrays[variable].type);
  return tuple;
}

Tuple Printer::getPartials(const Scope &loop, const Scope &combiner) const {
  Tuple tuple;
  for (ArrayId variable : combiner.targets)
    tuple.add(held[loop.reductions.at(variable).partial],
              program.arrays[variable].type);
  return tuple;
}

ScalarType Printer::getPackedType(const Scope &combiner) const {
  if (combiner.targets.size() == 1)
    return program.arrays[combiner.targets.front()].type;
  unsigned bits = 0;
  for (ArrayId variable : combiner.targets)
    bits += widthOf(program.arrays[variable].type);
  return bits <= 32 ? ScalarType::U32 : ScalarType::U64;
}

std::string Printer::pack(const Scope &combiner, const Tuple &parts) {
  if (combiner.targets.size() == 1)
    return parts.names.front();
  ScalarType whole = getPackedType(combiner);
  std::string packed;
  unsigned shift = 0;
  for (size_t k = 0; k < parts.names.size(); ++k) {
    ScalarType type = program.arrays[combiner.targets[k]].type;
    std::string bits = parts.names[k];
    if (holdsFloat(type))
      bits = compute(fmt::format("arith.bitcast {} : {} to i{}", bits,
                                 spell(type), widthOf(type)));
    bits = compute(fmt::format("arith.extui {} : i{} to {}", bits,
                               widthOf(type), spell(whole)));
    if (shift > 0) {
      bits = compute(fmt::format("arith.shli {}, {} : {}", bits,
                                 printConstant(whole, shift), spell(whole)));
      bits = compute(
          fmt::format("arith.ori {}, {} : {}", packed, bits, spell(whole)));
    }
    packed = bits;
    shift += widthOf(type);
  }
  return packed;
}

std::vector<std::string> Printer::unpack(const Scope &combiner,
                                         const std::string &packed) {
  if (combiner.targets.size() == 1)
    return {packed};
  ScalarType whole = getPackedType(combiner);
  std::vector<std::string> parts;
  unsigned shift = 0;
  for (ArrayId variable : combiner.targets) {
    ScalarType type = program.arrays[variable].type;
    std::string bits = packed;
    if (shift > 0)
      bits = compute(fmt::format("arith.shrui {}, {} : {}", bits,
                                 printConstant(whole, shift), spell(whole)));
    bits = compute(fmt::format("arith.trunci {} : {} to i{}", bits,
                               spell(whole), widthOf(type)));
    if (holdsFloat(type))
      bits = compute(fmt::format("arith.bitcast {} : i{} to {}", bits,
                                 widthOf(type), spell(type)));
    parts.push_back(bits);
    shift += widthOf(type);
  }
  return parts;
}

void Printer::printContributions(const Scope &loop) {
  Variables partials;
  for (const auto &[variable, reduction] : loop.reductions) {
    if (!reduction.identity)
      continue;
    held[reduction.partial] = names[*reduction.identity];
    partials.insert(reduction.partial);
  }
  printIteration(loop, partials);
}

/// The block of one region of an `scf.reduce`.
void Printer::printCombiner(const Scope &combiner) {
  Tuple operands;
  for (int side = 0; side < 2; ++side)
    operands.add(newName(), getPackedType(combiner));
  line("^combine({}):", operands.asArguments());
  indented([&] {
    auto argument = combiner.arguments.begin();
    for (const std::string &operand : operands.names)
      for (const std::string &part : unpack(combiner, operand))
        names[*argument++] = part;
    printStatements(combiner);
    line("scf.reduce.return {} : {}",
         pack(combiner, useValues(combiner.combined)), operands.types.front());
  });
}

void Printer::printParallel(const Scope &loop) {
  if (loop.runsInOrder)
    return printInOrder(loop, 0);
  std::vector<const Scope *> combiners = findCombiners(loop);
  Tuple initial, results;
  for (const Scope *combiner : combiners) {
    initial.add(pack(*combiner, getTargets(*combiner)),
                getPackedType(*combiner));
    results.add(newName(), getPackedType(*combiner));
  }
  line("{}scf.parallel ({}) = ({}) to ({}) step ({}){}{} {{",
       results.asResults(), defineValues(loop.arguments).spellNames(),
       useValues(loop.begins).spellNames(), useValues(loop.ends).spellNames(),
       useValues(loop.steps).spellNames(),
       combiners.empty() ? "" : " init (" + initial.spellNames() + ")",
       results.asResultTypes());
  indented([&] {
    printContributions(loop);
    if (combiners.empty())
      return;
    Tuple partials;
    for (const Scope *combiner : combiners)
      partials.add(pack(*combiner, getPartials(loop, *combiner)),
                   getPackedType(*combiner));
    std::string opening = "scf.reduce(" + partials.asOperands().substr(1) + ")";
    for (const Scope *combiner : combiners) {
      line("{} {{", std::exchange(opening, "},"));
      printCombiner(*combiner);
    }
    line("}}{}", at(loop.location));
  });
  closeLoop(loop, loop.lanes);

  for (size_t k = 0; k < combiners.size(); ++k) {
    auto variable = combiners[k]->targets.begin();
    for (const std::string &part : unpack(*combiners[k], results.names[k]))
      held[*variable++] = part;
  }
}

void Printer::printInOrder(const Scope &loop, size_t dimension) {
  size_t remaining = loop.arguments.size() - dimension;
  if (remaining == 0) {
    printContributions(loop);
    for (const Scope *combiner : findCombiners(loop)) {
      auto argument = combiner->arguments.begin();
      for (const Tuple &side :
           {getTargets(*combiner), getPartials(loop, *combiner)})
        for (const std::string &name : side.names)
          names[*argument++] = name;
      printStatements(*combiner);
      for (size_t k = 0; k < combiner->targets.size(); ++k)
        held[combiner->targets[k]] = names[combiner->combined[k]];
    }
    return;
  }

  Variables reduced;
  for (const auto &[variable, reduction] : loop.reductions)
    reduced.insert(variable);
  // A single count is that of the last dimension.
  std::span<const int64_t> lanes = loop.lanes;
  lanes = lanes.size() >= remaining ? lanes.last(remaining).first(1)
                                    : lanes.first(0);
  printFor(loop, dimension, reduced, lanes,
           [&] { printInOrder(loop, dimension + 1); });
}
