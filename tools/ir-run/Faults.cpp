#include "tools/ir-run/Faults.h"

#include <string_view>
#include <unistd.h>

using namespace multiramp::tools;

static void reportFault(int signal) {
  std::string_view cause = signal == SIGFPE
                               ? "divided by zero, or its quotient overflowed"
                           : signal == SIGSEGV || signal == SIGBUS
                               ? "accessed memory outside its buffers"
                               : "did something undefined";
  for (std::string_view part : {std::string_view("ir-run: error: the kernel "),
                                cause,
                                faultAdvice,
                                {"\n"}})
    if (write(STDERR_FILENO, part.data(), part.size()) < 0)
      break;
  _exit(1);
}

FaultReporter::FaultReporter() {
  for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
    earlierHandlers.emplace_back(signal, std::signal(signal, reportFault));
}

FaultReporter::~FaultReporter() {
  for (auto [signal, handler] : earlierHandlers)
    std::signal(signal, handler);
}
