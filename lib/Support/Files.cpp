#include "lib/Support/Files.h"

#include "lib/Support/Errors.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace multiramp {

/// A device or a pipe may never end.
static constexpr uint64_t kMaxStreamBytes = 1 << 30;

static Error fileError(std::string_view verb, const std::string &path,
                       int code) {
  return makeError("cannot {} '{}': {}", verb, path,
                   std::generic_category().message(code));
}

Result<std::string> readToEnd(int file, const std::string &name,
                              uint64_t maxBytes) {
  struct stat status;
  bool isRegular = ::fstat(file, &status) == 0 && S_ISREG(status.st_mode);
  uint64_t expected = isRegular ? status.st_size : 0;
  if (!isRegular)
    maxBytes = std::min(maxBytes, kMaxStreamBytes);
  auto refuse = [&] {
    return makeError("'{}' is longer than the limit of {} bytes", name,
                     maxBytes);
  };
  if (expected > maxBytes)
    return refuse();
  std::string contents;
  contents.reserve(expected);
  char chunk[1 << 14];
  while (ssize_t count = ::read(file, chunk, sizeof chunk)) {
    if (count < 0 && errno == EINTR)
      continue;
    if (count < 0)
      return fileError("read", name, errno);
    if (contents.size() + count > maxBytes)
      return refuse();
    contents.append(chunk, count);
  }
  return contents;
}

Result<std::string> readFile(const std::string &path, uint64_t maxBytes) {
  int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return fileError("read", path, errno);
  Result<std::string> contents = readToEnd(file, path, maxBytes);
  ::close(file);
  return contents;
}

/// Returns 0 or an `errno` value.
static int writeAndClose(int file, std::string_view contents) {
  int code = 0;
  while (!contents.empty() && code == 0) {
    ssize_t count = ::write(file, contents.data(), contents.size());
    if (count >= 0)
      contents.remove_prefix(count);
    else if (errno != EINTR)
      code = errno;
  }
  if (::close(file) != 0 && code == 0)
    code = errno;
  return code;
}

static int writeInPlace(const std::string &path, std::string_view contents,
                        int flags = 0) {
  int file = ::open(path.c_str(), O_WRONLY | flags | O_CLOEXEC);
  return file < 0 ? errno : writeAndClose(file, contents);
}

/// `old` is the file being replaced, if any; the new one keeps its permissions.
static int writeAndRename(const std::string &path, std::string_view contents,
                          const struct stat *old) {
  std::string folder = path.substr(0, path.rfind('/') + 1);
  for (unsigned attempt = 0;; ++attempt) {
    std::string temporary =
        fmt::format("{}.multiramp-{}-{}", folder, ::getpid(), attempt);
    int file = ::open(temporary.c_str(),
                      O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 && errno == EEXIST)
      continue;
    if (file < 0)
      return errno;
    if (old)
      ::fchmod(file, old->st_mode & 0777);
    int code = writeAndClose(file, contents);
    if (code == 0 && std::rename(temporary.c_str(), path.c_str()) != 0)
      code = errno;
    if (code != 0)
      ::unlink(temporary.c_str());
    return code;
  }
}

/// A file that is open already, as a shell's `>>` leaves it, must stay the same
/// file.
static bool namesOpenFile(std::string_view path) {
  return path == "/dev/stdout" || path == "/dev/stderr" ||
         path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

/// Where `path` leads, which need not exist yet.
static std::string followLinks(std::filesystem::path path) {
  constexpr int mostLinks = 40;
  for (int followed = 0; followed < mostLinks; ++followed) {
    std::error_code isNoLink;
    std::filesystem::path next = std::filesystem::read_symlink(path, isNoLink);
    if (isNoLink)
      break;
    path = path.parent_path() / next;
  }
  return path.string();
}

Result<void> writeFile(const std::string &path, std::string_view contents) {
  struct stat old;
  int code;
  if (namesOpenFile(path))
    code = writeInPlace(path, contents, O_APPEND);
  else if (::stat(path.c_str(), &old) != 0)
    code = errno == ENOENT
               ? writeAndRename(followLinks(path), contents, nullptr)
               : errno;
  else if (S_ISREG(old.st_mode))
    code = writeAndRename(followLinks(path), contents, &old);
  else
    code = writeInPlace(path, contents);
  if (code != 0)
    return fileError("write", path, code);
  return {};
}

} // namespace multiramp
