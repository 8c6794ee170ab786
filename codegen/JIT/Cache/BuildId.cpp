#include "codegen/JIT/Cache/BuildId.h"

#include "lib/Support/Archive.h"
#include "multiramp/Passes/Simplify.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Triple.h"

#include <link.h>
#include <spirv-tools/libspirv.h>

using namespace llvm;

namespace {

using ProgramHeader = ElfW(Phdr);

struct LoadedBinary {
  uintptr_t base = 0;
  ArrayRef<ProgramHeader> segments;

  StringRef getBytes(const ProgramHeader &segment) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives an integer.
    return {reinterpret_cast<const char *>(base + segment.p_vaddr),
            segment.p_filesz};
  }

  bool holds(const void *address) const {
    uintptr_t offset = reinterpret_cast<uintptr_t>(address) - base;
    return any_of(segments, [&](const ProgramHeader &segment) {
      return segment.p_type == PT_LOAD &&
             offset - segment.p_vaddr < segment.p_memsz;
    });
  }
};

LoadedBinary findBinary(const void *address) {
  struct AddressSearch {
    const void *address;
    LoadedBinary found;
  } search = {address, {}};
  auto visit = [](dl_phdr_info *info, size_t, void *data) -> int {
    auto &search = *static_cast<AddressSearch *>(data);
    LoadedBinary binary = {info->dlpi_addr,
                           {info->dlpi_phdr, info->dlpi_phnum}};
    if (!binary.holds(search.address))
      return 0;
    search.found = binary;
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

StringRef findBuildId(StringRef notes, uint64_t alignment) {
  ElfW(Nhdr) header;
  while (notes.size() >= sizeof header) {
    std::memcpy(&header, notes.bytes_begin(), sizeof header);
    uint64_t start = alignTo(sizeof header + header.n_namesz, alignment);
    if (header.n_type == NT_GNU_BUILD_ID &&
        notes.substr(sizeof header, header.n_namesz) == StringRef("GNU", 4))
      return notes.substr(start, header.n_descsz);
    notes = notes.substr(alignTo(start + header.n_descsz, alignment));
  }
  return "";
}

} // namespace

std::string multiramp::identifyBinaryAt(const void *address) {
  LoadedBinary binary = findBinary(address);
  for (const ProgramHeader &segment : binary.segments) {
    if (segment.p_type != PT_NOTE)
      continue;
    StringRef id =
        findBuildId(binary.getBytes(segment), segment.p_align == 8 ? 8 : 4);
    if (!id.empty())
      return id.str();
  }
  ArchiveWriter hashes;
  for (const ProgramHeader &segment : binary.segments) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & (PF_R | PF_W)) != PF_R)
      continue;
    XXH128_hash_t hash =
        xxh3_128bits(arrayRefFromStringRef(binary.getBytes(segment)));
    hashes(hash.low64, hash.high64);
  }
  return hashes.take();
}

const std::string &multiramp::identifyCompiler() {
  static const std::string identity = [] {
    // A string of each library: the address of a function could be that of a
    // stub in the program that calls it.
    const void *landmarks[] = {
        "multiramp", createSimplifyPass()->getName().bytes_begin(),
        Triple::getArchTypeName(Triple::x86_64).bytes_begin(),
        stringifyCmpIPredicate(mlir::arith::CmpIPredicate::eq).bytes_begin(),
        spvSoftwareVersionString()};
    ArchiveWriter ids;
    SmallVector<LoadedBinary> seen;
    for (const void *landmark : landmarks) {
      if (any_of(seen,
                 [&](LoadedBinary known) { return known.holds(landmark); }))
        continue;
      seen.push_back(findBinary(landmark));
      ids(identifyBinaryAt(landmark));
    }
    return ids.take();
  }();
  return identity;
}
