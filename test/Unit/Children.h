// Runs part of a test in a forked child.

#ifndef MULTIRAMP_TEST_UNIT_CHILDREN_H
#define MULTIRAMP_TEST_UNIT_CHILDREN_H

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <sys/wait.h>
#include <unistd.h>

namespace multiramp::test {

/// Whether a child runs `body` without a failure, and gets through `exit`.
/// Unlike a death test, it forks whatever threads there are. An alarm ends a
/// child that hangs.
template <typename Body>
testing::AssertionResult succeedsInChild(const Body &body) {
  std::fflush(nullptr);
  pid_t child = fork();
  if (child == 0) {
    alarm(120);
    EXPECT_NO_THROW(body());
    int status = testing::Test::HasFailure() ? 1 : 0;
#ifdef MULTIRAMP_SANITIZED
    // All that the parent's other threads hold would count as leaked.
    std::fflush(nullptr);
    _exit(status);
#else
    std::exit(status);
#endif
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child)
    return testing::AssertionFailure() << std::strerror(errno);
  if (WIFSIGNALED(status))
    return testing::AssertionFailure()
           << "a signal ended the child: " << strsignal(WTERMSIG(status));
  if (WEXITSTATUS(status) != 0)
    return testing::AssertionFailure() << "the child failed";
  return testing::AssertionSuccess();
}

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_CHILDREN_H
