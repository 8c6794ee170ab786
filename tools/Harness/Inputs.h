// The arguments of a call, from the words of a command line.

#ifndef MULTIRAMP_TOOLS_HARNESS_INPUTS_H
#define MULTIRAMP_TOOLS_HARNESS_INPUTS_H

#include "tools/Harness/Array.h"

#include <optional>

namespace multiramp::tools {

struct Input {
  /// Unused if `sameAs` is set.
  Array array;
  /// The parameter whose buffer this one shares. It has an array of its own.
  std::optional<size_t> sameAs;
};

/// One input for each parameter, of its type, rank and static sizes. A word is
/// a number, a .npy file, zeros:SHAPE, iota:SHAPE, rand:SHAPE or same:N.
Result<std::vector<Input>> parseInputs(const Signature &signature,
                                       std::span<const std::string> words);

/// What a call leaves: each buffer, which `readBuffer` gives for the parameter
/// that has it, and then each result.
Result<std::vector<Output>>
collectOutputs(const Signature &signature, std::span<const Input> inputs,
               const std::function<Result<Array>(size_t)> &readBuffer,
               std::vector<Array> results);

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_HARNESS_INPUTS_H
