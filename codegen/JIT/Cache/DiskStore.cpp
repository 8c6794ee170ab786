#include "codegen/JIT/Cache/DiskStore.h"

#include "codegen/JIT/Cache/Key.h"
#include "codegen/JIT/Cache/PrivateFolder.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <cstdlib>

using namespace multiramp;

namespace {

/// Files are counted in the blocks that a file system commonly gives them.
constexpr uint64_t blockBytes = 4096;
constexpr const char *extension = ".mrcache";
/// Holds a byte for each block in use, so that a write need not list the folder
/// to learn how full it is. A race can only make it count too much.
/// `llvm::pruneCache` cannot replace it: that either lists the folder on every
/// write or lets it outgrow its bound, and aborts if the folder has gone.
constexpr const char *ledger = ".multiramp-usage";

uint64_t countBlocks(uint64_t bytes) {
  return llvm::divideCeil(bytes, blockBytes);
}

/// Also true of the temporary file that a killed process leaves.
bool isEntry(llvm::StringRef name) {
  return name.substr(cacheKeyDigits).starts_with(extension) &&
         llvm::all_of(name.take_front(cacheKeyDigits), llvm::isHexDigit);
}

/// A set-user-id program does not take these from its caller.
std::string getVariable(const char *name) {
  const char *value = ::secure_getenv(name);
  return value ? value : "";
}

std::string chooseDefaultPath() {
  if (std::string path = getVariable("MULTIRAMP_CACHE_DIR"); !path.empty())
    return path;
  // The XDG specification has a relative path ignored.
  if (std::string base = getVariable("XDG_CACHE_HOME"); base.starts_with('/'))
    return base + "/multiramp";
  if (std::string home = getVariable("HOME"); home.starts_with('/'))
    return home + "/.cache/multiramp";
  return "";
}

} // namespace

DiskStore::DiskStore(const std::string &path, uint64_t maxBytes)
    : maxBlocks(maxBytes / blockBytes) {
  llvm::SmallString<128> chosen(path.empty() ? chooseDefaultPath() : path);
  // The process may change its working folder later.
  if (maxBlocks > 0 && !chosen.empty() && !llvm::sys::fs::make_absolute(chosen))
    this->path = chosen.str();
}

std::optional<std::string> DiskStore::read(const std::string &key) const {
  if (path.empty())
    return std::nullopt;
  std::optional<PrivateFolder> folder = PrivateFolder::open(path);
  if (!folder)
    return std::nullopt;
  std::optional<std::string> bytes =
      folder->read(key + extension, maxBlocks * blockBytes);
  if (!bytes || !bytes->starts_with(key))
    return std::nullopt;
  bytes->erase(0, key.size());
  return bytes;
}

void DiskStore::write(const std::string &key, const std::string &bytes) const {
  uint64_t blocks = countBlocks(key.size() + bytes.size());
  if (path.empty() || blocks > maxBlocks)
    return;
  std::optional<PrivateFolder> folder = PrivateFolder::create(path);
  if (!folder || !folder->write(key + extension, key + bytes))
    return;
  std::optional<uint64_t> used = folder->extend(ledger, blocks);
  // A new ledger knows nothing of the files that are there.
  if (!used || *used == blocks || *used > maxBlocks)
    trim(*folder);
}

void DiskStore::trim(const PrivateFolder &folder) const {
  // An entry that comes from now on is listed, or is in the next ledger.
  folder.remove(ledger);
  std::vector<PrivateFolder::Listed> files = folder.list();
  llvm::erase_if(files, [](const auto &file) { return !isEntry(file.name); });
  llvm::sort(files, [](const auto &a, const auto &b) {
    return std::tie(a.lastUse.tv_sec, a.lastUse.tv_nsec) <
           std::tie(b.lastUse.tv_sec, b.lastUse.tv_nsec);
  });
  uint64_t used = 0;
  for (const auto &file : files)
    used += countBlocks(file.size);
  // The room that is left spares the next writes a listing.
  uint64_t goal = maxBlocks - maxBlocks / 8;
  for (const auto &file : files) {
    if (used <= goal)
      break;
    folder.remove(file.name);
    used -= countBlocks(file.size);
  }
  folder.extend(ledger, used);
}
