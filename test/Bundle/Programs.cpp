#include "test/Bundle/Bundle.h"

#include "lib/Support/Errors.h"

#include <algorithm>
#include <cstring>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace multiramp;

Result<std::string> test::runProgram(std::vector<std::string> words) {
  std::vector<char *> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(),
                         [](std::string &word) { return word.data(); });
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return makeError("cannot make a pipe: {}", std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  int error = posix_spawnp(&child, arguments[0], &actions, nullptr,
                           arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  std::string output;
  char chunk[4096];
  for (ssize_t count = 0; (count = read(ends[0], chunk, sizeof chunk)) > 0;)
    output.append(chunk, count);
  close(ends[0]);
  if (error != 0)
    return makeError("cannot start {}: {}", words[0], std::strerror(error));
  if (int status = 0; waitpid(child, &status, 0) != child || status != 0)
    return makeError("{} failed\n{}", words[0], output);
  return output;
}
