// The artifact file: eight bytes of magic, a 32-bit format version, the CRC-32
// of the rest, and then the fields listed here.

#include "lib/Support/Archive.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "multiramp/Artifact.h"

#include <algorithm>
#include <zlib.h>

namespace multiramp {

static constexpr std::string_view kMagic = "\x89MRAMP\r\n";
static constexpr size_t kHeaderBytes = kMagic.size() + 8;

template <>
struct Fields<Size3> {
  static void visit(auto &archive, auto &s) { archive(s.x, s.y, s.z); }
};

template <>
struct Fields<FeatureSet> {
  static void visit(ArchiveWriter &archive, const FeatureSet &set) {
    archive(set.list());
  }
  static void visit(ArchiveReader &archive, FeatureSet &set) {
    std::vector<Feature> features;
    archive(features);
    for (Feature feature : features) {
      if (toString(feature).empty())
        return archive.fail();
      set.add(feature);
    }
  }
};

template <>
struct Fields<SharedBytes> {
  static void visit(ArchiveWriter &archive, const SharedBytes &bytes) {
    archive(bytes.view());
  }
  static void visit(ArchiveReader &archive, SharedBytes &bytes) {
    std::string_view stored;
    archive(stored);
    bytes = SharedBytes::copyOf(stored);
  }
};

template <>
struct Fields<Parameter> {
  static void visit(auto &archive, auto &p) {
    archive(p.name, p.type, p.isBuffer, p.sizes, p.strides, p.access,
            p.noalias);
  }
};

template <>
struct Fields<GridKernel> {
  static void visit(auto &archive, auto &k) {
    archive(k.name, k.groupSize, k.argumentBytes, k.localBytes, k.subgroupWidth,
            k.features, k.hasBarriers);
  }
};

template <>
struct Fields<SourceLocation> {
  static void visit(auto &archive, auto &l) {
    archive(l.file, l.line, l.column);
  }
};

template <>
struct Fields<Remark> {
  static void visit(auto &archive, auto &r) {
    archive(r.kind, r.location, r.message);
  }
};

/// Each format has the fields of the one before it, and then its own.
static void visitArtifact(auto &archive, auto &a, uint32_t version) {
  archive(a.backend, a.target, a.targetFeatures, a.kind, a.entry,
          a.signature.parameters, a.signature.results, a.code, a.kernels,
          a.hostProgram, a.remarks);
  if (version < 2)
    return;
  for (auto &kernel : a.kernels)
    archive(kernel.workEstimate);
  for (auto &parameter : a.signature.parameters)
    archive(parameter.sign);
  archive(a.signature.resultSigns);
  if (version < 3)
    return;
  for (auto &kernel : a.kernels)
    archive(kernel.checkRecordAccess);
  archive(a.checkMessages);
  if (version < 4)
    return;
  archive(a.signature.resultSizes, a.profiledNests, a.globals);
}

static uint32_t checksum(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef *>(bytes.data()),
                 bytes.size());
}

std::string Artifact::serialize() const {
  // A model is too large to copy more than once.
  std::string bytes(kHeaderBytes, '\0');
  size_t expected = code.size() + hostProgram.size();
  for (const SharedBytes &contents : globals)
    expected += contents.view().size();
  bytes.reserve(expected + expected / 8);
  ArchiveWriter header, fields(std::move(bytes));
  visitArtifact(fields, *this, kFormatVersion);
  bytes = fields.take();
  header(kFormatVersion,
         checksum(std::string_view(bytes).substr(kHeaderBytes)));
  std::ranges::copy(std::string(kMagic) + header.take(), bytes.begin());
  return bytes;
}

bool Artifact::hasMagic(std::string_view bytes) {
  return bytes.starts_with(kMagic);
}

Result<Artifact> Artifact::deserialize(std::string_view bytes) {
  if (!hasMagic(bytes))
    return makeError("not a MultiRamp artifact");
  if (bytes.size() < kHeaderBytes)
    return makeError("the artifact is truncated");
  uint32_t version = 0, expected = 0;
  ArchiveReader(bytes.substr(kMagic.size()))(version, expected);
  if (version == 0 || version > kFormatVersion)
    return makeError("the artifact has format {}, and the newest that this "
                     "release reads is format {}",
                     version, kFormatVersion);
  std::string_view body = bytes.substr(kHeaderBytes);
  if (checksum(body) != expected)
    return makeError("the artifact is damaged or truncated: its checksum does "
                     "not match");

  Artifact artifact;
  ArchiveReader reader(body);
  visitArtifact(reader, artifact, version);
  if (!reader.isComplete())
    return makeError("invalid artifact: its fields are malformed");
  MULTIRAMP_TRY(artifact.verify());
  return artifact;
}

Result<void> Artifact::save(const std::string &path) const {
  return writeFile(path, serialize());
}

Result<Artifact> Artifact::load(const std::string &path) {
  MULTIRAMP_LET(bytes, readFile(path));
  Result<Artifact> artifact = deserialize(bytes);
  if (!artifact)
    return makeError("cannot load '{}': {}", path, artifact.error().message);
  return artifact;
}

} // namespace multiramp
