#include "lib/Runtime/Common/CallPlan.h"

#include "lib/Runtime/Common/LayoutView.h"
#include "lib/Support/Numbers.h"

namespace multiramp::runtime {

static PlannedParameter planParameter(const Parameter &parameter,
                                      EntryKind kind) {
  using enum ElementType;
  PlannedParameter planned{parameter};
  if (!parameter.isBuffer)
    return planned;
  planned.role = {true, parameter.noalias, parameter.access};
  planned.isDenseArray = parameter.strides.empty();
  planned.passesSizes = kind != EntryKind::External;
  for (ElementType type : {parameter.type, I64, Index})
    for (Sign sign : {Sign::Unstated, Sign::Signed, Sign::Unsigned})
      if (areInterchangeable(type, parameter.type) &&
          signsAgree(sign, parameter.sign))
        planned.takenElements |= uint64_t{1}
                                 << PlannedParameter::getBit(type, sign);
  planned.elementBytes = byteSize(parameter.type);
  planned.rank = parameter.sizes.size();
  return planned;
}

static Parameter describeResult(const Signature &signature, size_t result) {
  if (signature.isArrayResult(result))
    return Parameter::scalar("", ElementType::I64);
  return {.type = signature.results[result],
          .isBuffer = true,
          .access = Access::Write,
          .noalias = true,
          .sign = signature.getResultSign(result)};
}

CallPlan::CallPlan(const Artifact &artifact) {
  for (const Parameter &parameter : artifact.signature.parameters)
    values.push_back(planParameter(parameter, artifact.kind));
  parameterCount = values.size();
  for (size_t n = 0; n < artifact.signature.results.size(); ++n)
    values.push_back(
        planParameter(describeResult(artifact.signature, n), artifact.kind));
  isPlain =
      artifact.signature.resultSizes.empty() && artifact.profiledNests.empty();
  valueCount = values.size();
  constexpr size_t maxPairs = 1024;
  for (size_t n = 0; n < valueCount; ++n) {
    maxFields += 1 + values[n].sizes.size() + values[n].strides.size();
    for (size_t earlier = 0; earlier < n && !hasManyExclusivePairs; ++earlier)
      if (areExclusive(values[earlier].role, values[n].role))
        exclusivePairs.emplace_back(earlier, n);
    hasManyExclusivePairs = exclusivePairs.size() > maxPairs;
  }
}

} // namespace multiramp::runtime
