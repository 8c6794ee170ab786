#ifndef MULTIRAMP_CODEGEN_JIT_CACHE_PRIVATEFOLDER_H
#define MULTIRAMP_CODEGEN_JIT_CACHE_PRIVATEFOLDER_H

#include "llvm/ADT/StringRef.h"

#include <ctime>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace multiramp {

/// A file descriptor, which is negative if opening failed.
class OpenFile {
public:
  explicit OpenFile(int descriptor) : descriptor(descriptor) {}
  OpenFile(OpenFile &&other) noexcept
      : descriptor(std::exchange(other.descriptor, -1)) {}
  ~OpenFile();

  explicit operator bool() const { return descriptor >= 0; }
  int get() const { return descriptor; }

private:
  int descriptor;
};

/// A folder that only this user can write, and the files in it of which the
/// same holds. Both are judged once open, so no change of a path evades it.
class PrivateFolder {
public:
  /// Gives nothing for a folder that is missing, or is not private.
  static std::optional<PrivateFolder> open(const std::string &path);
  /// The same, but first makes the folder and its parents, for this user alone.
  static std::optional<PrivateFolder> create(const std::string &path);

  /// Also marks the file as used now.
  std::optional<std::string> read(const std::string &name,
                                  uint64_t maxBytes) const;
  /// Replaces the file in one step, by way of one whose name has `name` and a
  /// dot as its start.
  bool write(const std::string &name, llvm::StringRef bytes) const;
  /// Makes a file longer by `count` bytes, and gives its new size. What several
  /// processes add at once adds up.
  std::optional<uint64_t> extend(const std::string &name, uint64_t count) const;
  void remove(const std::string &name) const;

  struct Listed {
    std::string name;
    uint64_t size;
    timespec lastUse;
  };
  /// The regular files.
  std::vector<Listed> list() const;

private:
  explicit PrivateFolder(OpenFile folder) : folder(std::move(folder)) {}
  OpenFile openFile(const std::string &name, int flags) const;

  OpenFile folder;
};

} // namespace multiramp

#endif // MULTIRAMP_CODEGEN_JIT_CACHE_PRIVATEFOLDER_H
