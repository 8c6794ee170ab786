#include "tools/bindings/c/Handles.h"

using namespace multiramp;
using namespace multiramp::capi;

static_assert(MR_ENTRY_EXTERNAL == static_cast<int>(EntryKind::External));
static_assert(MR_READ_WRITE == static_cast<int>(Access::ReadWrite));
static_assert(MR_REMARK_SCHEDULE == static_cast<int>(RemarkKind::Schedule));

MrError *mrArtifactGetInfo(const MrArtifact *artifact, MrArtifactInfo *info) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(artifact, info);
    const Artifact &a = unwrap(artifact);
    return writeStruct(info, {.backend = a.backend.c_str(),
                              .target = a.target.c_str(),
                              .targetFeatures = a.targetFeatures.c_str(),
                              .entry = a.entry.c_str(),
                              .kind = static_cast<MrEntryKind>(a.kind),
                              .code = a.code.data(),
                              .codeSize = a.code.size(),
                              .parameterCount = a.signature.parameters.size(),
                              .resultCount = a.signature.results.size(),
                              .remarkCount = a.remarks.size()});
  });
}

MrError *mrArtifactGetParameter(const MrArtifact *artifact, size_t index,
                                MrParameter *parameter) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(artifact, parameter);
    MULTIRAMP_LET(p, elementAt(unwrap(artifact).signature.parameters, index,
                               "parameter"));
    return writeStruct(
        parameter,
        {.name = p->name.c_str(),
         .isArray = p->isBuffer,
         .noalias = p->noalias,
         .access = static_cast<MrAccess>(p->access),
         .layout = exportLayout(p->type, p->sign, p->sizes, p->strides)});
  });
}

MrError *mrArtifactGetResultType(const MrArtifact *artifact, size_t index,
                                 MrType *type) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(artifact, type);
    MULTIRAMP_LET(
        found, elementAt(unwrap(artifact).signature.results, index, "result"));
    *type = exportType(*found, unwrap(artifact).signature.getResultSign(index));
    return {};
  });
}

MrError *mrArtifactGetResult(const MrArtifact *artifact, size_t index,
                             MrParameter *result) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(artifact, result);
    const Signature &signature = unwrap(artifact).signature;
    MULTIRAMP_LET(type, elementAt(signature.results, index, "result"));
    MrParameter described = {
        .name = "",
        .isArray = signature.isArrayResult(index),
        .access = MR_WRITE,
        .layout = {exportType(*type, signature.getResultSign(index))}};
    if (described.isArray) {
      described.layout.rank = signature.resultSizes[index]->size();
      described.layout.sizes = signature.resultSizes[index]->data();
    }
    return writeStruct(result, described);
  });
}

MrError *mrArtifactGetRemark(const MrArtifact *artifact, size_t index,
                             MrRemark *remark) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(artifact, remark);
    MULTIRAMP_LET(found, elementAt(unwrap(artifact).remarks, index, "remark"));
    return writeStruct(remark, {.kind = static_cast<MrRemarkKind>(found->kind),
                                .location = exportLocation(found->location),
                                .message = found->message.c_str()});
  });
}

MrError *mrArtifactSerialize(const MrArtifact *artifact, MrBytes **bytes) {
  return create(bytes, [&]() -> Made<MrBytes> {
    MULTIRAMP_REQUIRE(artifact);
    return unwrap(artifact).serialize();
  });
}

MrError *mrArtifactDeserialize(const void *data, size_t size,
                               MrArtifact **artifact) {
  return create(artifact, [&]() -> Made<MrArtifact> {
    MULTIRAMP_LET(bytes, readBytes(data, size, "data"));
    return Artifact::deserialize(bytes);
  });
}

MrError *mrArtifactSave(const MrArtifact *artifact, const char *path) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(artifact, path);
    return unwrap(artifact).save(path);
  });
}

MrError *mrArtifactLoad(const char *path, MrArtifact **artifact) {
  return create(artifact, [&]() -> Made<MrArtifact> {
    MULTIRAMP_REQUIRE(path);
    return Artifact::load(path);
  });
}

static Result<Parameter> readParameter(const MrParameter *given) {
  MULTIRAMP_LET(p, readStruct(given));
  MULTIRAMP_LET(layout, readLayoutAsGiven(p.layout));
  std::string name = p.name ? p.name : "";
  // The signed types also describe integers that have no sign.
  Sign sign = layout.sign == Sign::Unsigned ? Sign::Unsigned : Sign::Unstated;
  if (!p.isArray)
    return Parameter{.name = name, .type = layout.type, .sign = sign};
  MULTIRAMP_LET(access,
                readEnum(p.access, Access::ReadWrite, "a kind of access"));
  return Parameter{.name = name,
                   .type = layout.type,
                   .isBuffer = true,
                   .sizes = layout.sizes,
                   .strides = layout.strides,
                   .access = access,
                   .noalias = p.noalias,
                   .sign = sign};
}

MrError *mrArtifactCreateExternal(const char *backend, const void *code,
                                  size_t codeSize, const char *entry,
                                  const MrParameter *parameters,
                                  size_t parameterCount,
                                  const MrSize3 *groupSize,
                                  MrArtifact **artifact) {
  return create(artifact, [&]() -> Made<MrArtifact> {
    MULTIRAMP_REQUIRE(backend, entry);
    MULTIRAMP_LET(bytes, readBytes(code, codeSize, "code"));
    MULTIRAMP_TRY(readArray(parameters, parameterCount, "parameters"));
    std::vector<Parameter> list;
    while (list.size() < parameterCount) {
      MULTIRAMP_LET(parameter, readParameter(parameters));
      list.push_back(std::move(parameter));
      // The caller's structs may be of another size than ours.
      parameters = reinterpret_cast<const MrParameter *>(
          reinterpret_cast<const char *>(parameters) + parameters->structSize);
    }
    Artifact made = Artifact::external(
        backend, std::string(bytes), entry, std::move(list),
        groupSize ? std::optional(readSize(*groupSize)) : std::nullopt);
    MULTIRAMP_TRY(made.verify());
    return made;
  });
}

void mrArtifactDestroy(MrArtifact *artifact) { destroy(artifact); }

const MrArtifact *mrKernelGetArtifact(const MrKernel *kernel) {
  if (!kernel)
    return nullptr;
  return reinterpret_cast<const MrArtifact *>(&unwrap(kernel).getArtifact());
}

MrError *mrKernelGetMaxGroupItems(const MrKernel *kernel, int64_t *items) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(kernel, items);
    MULTIRAMP_LET(most, unwrap(kernel).getMaxGroupItems());
    *items = most;
    return {};
  });
}

MrError *mrKernelGetRecommendedGroupSize(const MrKernel *kernel, MrSize3 items,
                                         int64_t bound, MrSize3 *groupSize) {
  return guard([&]() -> Result<void> {
    MULTIRAMP_REQUIRE(kernel, groupSize);
    MULTIRAMP_LET(size, unwrap(kernel).getRecommendedGroupSize(
                            readSize(items), bound ? bound : INT64_MAX));
    *groupSize = exportSize(size);
    return {};
  });
}

void mrKernelDestroy(MrKernel *kernel) { destroy(kernel); }
