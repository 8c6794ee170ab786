#include "codegen/AMDGPU/NamedPipe.h"

#include "lib/Support/Errors.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace multiramp;

namespace {

struct PipeReader {
  int pipe;
  /// Signals that all has been written. The end of the file cannot, because a
  /// process that forks meanwhile keeps the pipe open.
  int finished;
  std::string bytes;

  static void *run(void *self) {
    auto &reader = *static_cast<PipeReader *>(self);
    pollfd events[] = {{reader.finished, POLLIN, 0}, {reader.pipe, POLLIN, 0}};
    while (events[0].revents == 0) {
      ::poll(events, std::size(events), /*timeout=*/-1);
      char chunk[4096];
      for (ssize_t count = 0;
           (count = ::read(reader.pipe, chunk, sizeof chunk)) > 0;)
        reader.bytes.append(chunk, count);
    }
    return nullptr;
  }
};

} // namespace

Result<std::string> multiramp::captureThroughPipe(
    llvm::function_ref<void(const char *path)> produce) {
  llvm::SmallString<128> path;
  llvm::sys::fs::createUniquePath("multiramp-%%%%%%%%%%%%.pipe", path,
                                  /*MakeAbsolute=*/true);
  auto fail = [&](int error) {
    return makeError("cannot read from the pipe '{}': {}", path.c_str(),
                     llvm::sys::StrError(error));
  };
  if (::mkfifo(path.c_str(), S_IRUSR | S_IWUSR) != 0)
    return fail(errno);
  llvm::scope_exit removePipe([&] { ::unlink(path.c_str()); });
  // Opened for writing too, a pipe neither waits for a writer nor ends with
  // one.
  int pipe = ::open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  if (pipe < 0)
    return fail(errno);
  llvm::scope_exit closePipe([&] { ::close(pipe); });
  int finished = ::eventfd(0, EFD_CLOEXEC);
  if (finished < 0)
    return fail(errno);
  llvm::scope_exit closeEvent([&] { ::close(finished); });

  PipeReader reader{pipe, finished, {}};
  pthread_t thread = {};
  if (int error = ::pthread_create(&thread, nullptr, PipeReader::run, &reader))
    return fail(error);
  produce(path.c_str());
  ::eventfd_write(finished, 1);
  ::pthread_join(thread, nullptr);
  return std::move(reader.bytes);
}
