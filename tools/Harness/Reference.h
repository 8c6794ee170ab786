#ifndef MULTIRAMP_TOOLS_HARNESS_REFERENCE_H
#define MULTIRAMP_TOOLS_HARNESS_REFERENCE_H

#include "multiramp/Source.h"
#include "tools/Harness/Compare.h"
#include "tools/Harness/Inputs.h"

#include <memory>

namespace multiramp::tools {

/// A program as it was written, in the interpreter.
class Reference {
public:
  static Result<Reference> load(const Source &source, const std::string &entry,
                                FloatMode floatMode = FloatMode::Exact);

  const Signature &getSignature() const;
  /// The entry is a hand-scheduled kernel, which `run` cannot call.
  bool isKernel() const;

  /// Calls the entry on copies of `inputs`. What the program prints goes to the
  /// standard error stream if `prints` is set.
  Result<std::vector<Output>> run(std::span<const Input> inputs,
                                  bool prints = false) const;

  /// Exact, unless the program allows other rounding on `backend`: then half
  /// the digits of its narrowest float type must be right.
  Tolerance getTolerance(std::string_view backend) const;

private:
  struct State;
  std::shared_ptr<State> state;
};

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_HARNESS_REFERENCE_H
