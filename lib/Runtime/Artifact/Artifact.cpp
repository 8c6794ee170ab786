// Making artifacts, and checking that their parts agree.

#include "multiramp/Artifact.h"

#include "lib/Runtime/Artifact/ArgumentBlock.h"
#include "lib/Runtime/HostProgram/Program.h"
#include "lib/Runtime/HostProgram/WorkEstimate.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "lib/Support/Numbers.h"

namespace multiramp {

Parameter Parameter::scalar(std::string name, ElementType type) {
  return {.name = std::move(name), .type = type};
}

Parameter Parameter::buffer(std::string name, ElementType type, unsigned rank,
                            Access access) {
  return {.name = std::move(name),
          .type = type,
          .isBuffer = true,
          .sizes = std::vector<int64_t>(rank, kDynamic),
          .access = access};
}

static Result<void> verifyResultSizes(const Signature &signature) {
  if (!signature.resultSizes.empty() &&
      signature.resultSizes.size() != signature.results.size())
    return makeError("there are {} results but sizes for {}",
                     signature.results.size(), signature.resultSizes.size());
  for (const auto &sizes : signature.resultSizes)
    for (int64_t size : sizes.value_or(std::vector<int64_t>()))
      if (size < 0 && size != kDynamic)
        return makeError("a result has the size {}", size);
  return {};
}

static Result<void> verifySignature(const Signature &signature) {
  for (size_t n = 0; n < signature.parameters.size(); ++n) {
    const Parameter &parameter = signature.parameters[n];
    if (!isValid(parameter.type) || parameter.access > Access::ReadWrite)
      return makeError("parameter {} has an unknown type or access", n);
    if (!isValid(parameter.type, parameter.sign))
      return makeError("parameter {} has a sign that {} cannot have", n,
                       toString(parameter.type));
    if (!parameter.isBuffer && !parameter.sizes.empty())
      return makeError("parameter {} is a scalar with sizes", n);
    if (!parameter.strides.empty() &&
        parameter.strides.size() != parameter.sizes.size())
      return makeError("parameter {} has {} sizes but {} strides", n,
                       parameter.sizes.size(), parameter.strides.size());
    for (int64_t size : parameter.sizes)
      if (size < 0 && size != kDynamic)
        return makeError("parameter {} has the size {}", n, size);
  }
  for (ElementType type : signature.results)
    if (!isValid(type))
      return makeError("a result has an unknown type");
  if (!signature.resultSigns.empty() &&
      signature.resultSigns.size() != signature.results.size())
    return makeError("there are {} results but {} signs for them",
                     signature.results.size(), signature.resultSigns.size());
  for (size_t n = 0; n < signature.results.size(); ++n)
    if (!isValid(signature.results[n], signature.getResultSign(n)))
      return makeError("result {} has a sign that {} cannot have", n,
                       toString(signature.results[n]));
  return verifyResultSizes(signature);
}

/// The block of a hand-scheduled entry, with arbitrary values in it.
static ArgumentBlock layOutParameters(const Artifact &artifact) {
  ArgumentBlock block;
  for (const Parameter &parameter : artifact.signature.parameters) {
    if (parameter.isBuffer)
      addBuffer(block, artifact.kind, parameter, 0, parameter.sizes,
                parameter.strides);
    else
      block.add(parameter.type, 0);
  }
  return block;
}

static Result<void> verifyKernel(const GridKernel &kernel) {
  if (kernel.name.empty() || kernel.name.find('\0') != std::string::npos)
    return makeError("a kernel has no valid name");
  if (const std::optional<Size3> &size = kernel.groupSize;
      size && std::min({size->x, size->y, size->z}) < 1)
    return makeError("kernel '{}' has a group size below 1", kernel.name);
  if (kernel.checkRecordAccess > Access::ReadWrite)
    return makeError("kernel '{}' has an unknown access to its check record",
                     kernel.name);
  MULTIRAMP_TRY(host::WorkEstimate::decode(kernel));
  return {};
}

static Result<void> verifyGridEntry(const Artifact &artifact) {
  if (artifact.kernels.size() != 1 || !artifact.hostProgram.empty() ||
      !artifact.signature.results.empty())
    return makeError("a hand-scheduled entry must be one kernel, with no host "
                     "program and no results");
  const GridKernel &kernel = artifact.kernels.front();
  for (const Parameter &parameter : artifact.signature.parameters)
    if (artifact.kind == EntryKind::External && !parameter.strides.empty())
      return makeError("an external kernel takes only dense row-major buffers");
  if (artifact.kind == EntryKind::External &&
      kernel.checkRecordAccess != Access::None)
    return makeError("an external kernel has no check record");
  if (ArgumentBlock block = layOutParameters(artifact); !block.suits(kernel))
    return makeError("kernel '{}' takes {} bytes, but its parameters take {}",
                     kernel.name, kernel.argumentBytes, block.getEnd());
  return {};
}

static Result<void> verifyParts(const Artifact &artifact) {
  if (artifact.backend.empty())
    return makeError("it names no back end");
  if (artifact.kind > EntryKind::External)
    return makeError("its entry is of an unknown kind");
  MULTIRAMP_TRY(verifySignature(artifact.signature));
  for (const GridKernel &kernel : artifact.kernels)
    MULTIRAMP_TRY(verifyKernel(kernel));
  for (const Remark &remark : artifact.remarks)
    if (remark.kind > RemarkKind::Schedule)
      return makeError("a remark is of an unknown kind");
  if (artifact.kind != EntryKind::Function)
    return verifyGridEntry(artifact);
  if (!artifact.hostProgram.empty())
    MULTIRAMP_TRY(host::Bytecode::decode(artifact));
  return {};
}

Result<void> Artifact::verify() const {
  if (Result<void> verified = verifyParts(*this); !verified)
    return makeError("invalid artifact: {}", verified.error().message);
  return {};
}

Artifact Artifact::external(std::string backend, std::string code,
                            std::string entry,
                            std::vector<Parameter> parameters,
                            std::optional<Size3> groupSize) {
  Artifact artifact{.backend = std::move(backend),
                    .kind = EntryKind::External,
                    .entry = entry,
                    .signature = {std::move(parameters)},
                    .code = std::move(code),
                    .kernels = {{std::move(entry), groupSize}}};
  // A bad signature is reported when the artifact is loaded.
  if (verifySignature(artifact.signature))
    artifact.kernels[0].argumentBytes = layOutParameters(artifact).getEnd();
  return artifact;
}

Result<Artifact> Artifact::externalFile(std::string backend,
                                        const std::string &path,
                                        std::string entry,
                                        std::vector<Parameter> parameters,
                                        std::optional<Size3> groupSize) {
  MULTIRAMP_LET(code, readFile(path));
  return external(std::move(backend), std::move(code), std::move(entry),
                  std::move(parameters), groupSize);
}

} // namespace multiramp
