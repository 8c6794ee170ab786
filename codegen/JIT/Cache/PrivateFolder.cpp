#include "codegen/JIT/Cache/PrivateFolder.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <chrono>

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace multiramp;
using llvm::sys::RetryAfterSignal;

/// The size of `file`, if it is of `type` and no other user can write it. An
/// access control list that lets one do so shows in the group's bits.
static std::optional<uint64_t> getSizeIfPrivate(const OpenFile &file,
                                                mode_t type) {
  struct stat status;
  if (!file || ::fstat(file.get(), &status) != 0 ||
      (status.st_mode & (S_IFMT | S_IWGRP | S_IWOTH)) != type ||
      status.st_uid != ::geteuid())
    return std::nullopt;
  return status.st_size;
}

static bool writeAll(const OpenFile &file, llvm::StringRef bytes) {
  // Writing past this limit would end the process with a signal.
  rlimit limit;
  if (::getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
      ::lseek(file.get(), 0, SEEK_END) + bytes.size() > limit.rlim_cur)
    return false;
  while (!bytes.empty()) {
    ssize_t count = RetryAfterSignal(-1, ::write, file.get(),
                                     bytes.bytes_begin(), bytes.size());
    if (count <= 0)
      return false;
    bytes = bytes.drop_front(count);
  }
  return true;
}

OpenFile::~OpenFile() {
  if (descriptor >= 0)
    ::close(descriptor);
}

std::optional<PrivateFolder> PrivateFolder::open(const std::string &path) {
  OpenFile folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!getSizeIfPrivate(folder, S_IFDIR))
    return std::nullopt;
  return PrivateFolder(std::move(folder));
}

std::optional<PrivateFolder> PrivateFolder::create(const std::string &path) {
  if (llvm::sys::fs::create_directories(path, /*IgnoreExisting=*/true,
                                        llvm::sys::fs::owner_all))
    return std::nullopt;
  return open(path);
}

OpenFile PrivateFolder::openFile(const std::string &name, int flags) const {
  // Opening a pipe would block.
  return OpenFile(::openat(folder.get(), name.c_str(),
                           flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
                           S_IRUSR | S_IWUSR));
}

std::optional<std::string> PrivateFolder::read(const std::string &name,
                                               uint64_t maxBytes) const {
  OpenFile file = openFile(name, O_RDONLY);
  std::optional<uint64_t> size = getSizeIfPrivate(file, S_IFREG);
  if (!size || *size > maxBytes)
    return std::nullopt;
  std::string bytes(*size, '\0');
  for (size_t done = 0; done < bytes.size();) {
    ssize_t count = RetryAfterSignal(-1, ::read, file.get(), &bytes[done],
                                     bytes.size() - done);
    if (count <= 0)
      return std::nullopt;
    done += count;
  }
  ::futimens(file.get(), nullptr);
  return bytes;
}

bool PrivateFolder::write(const std::string &name,
                          llvm::StringRef bytes) const {
  // Containers that share a folder repeat thread ids.
  std::string temporary =
      name + "." + std::to_string(::gettid()) + "-" +
      std::to_string(
          std::chrono::system_clock::now().time_since_epoch().count());
  OpenFile file = openFile(temporary, O_WRONLY | O_CREAT | O_EXCL);
  if (!file)
    return false;
  if (writeAll(file, bytes) && ::renameat(folder.get(), temporary.c_str(),
                                          folder.get(), name.c_str()) == 0)
    return true;
  remove(temporary);
  return false;
}

std::optional<uint64_t> PrivateFolder::extend(const std::string &name,
                                              uint64_t count) const {
  OpenFile file = openFile(name, O_WRONLY | O_CREAT | O_APPEND);
  if (!getSizeIfPrivate(file, S_IFREG) ||
      !writeAll(file, std::string(count, '.')))
    return std::nullopt;
  return getSizeIfPrivate(file, S_IFREG);
}

void PrivateFolder::remove(const std::string &name) const {
  ::unlinkat(folder.get(), name.c_str(), 0);
}

std::vector<PrivateFolder::Listed> PrivateFolder::list() const {
  std::vector<Listed> files;
  dirent **entries = nullptr;
  int count = ::scandirat(folder.get(), ".", &entries, nullptr, nullptr);
  for (dirent *entry : llvm::ArrayRef(entries, std::max(count, 0))) {
    struct stat status;
    if (::fstatat(folder.get(), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) ==
            0 &&
        S_ISREG(status.st_mode))
      files.push_back({entry->d_name, static_cast<uint64_t>(status.st_size),
                       status.st_mtim});
    std::free(entry);
  }
  std::free(static_cast<void *>(entries));
  return files;
}
