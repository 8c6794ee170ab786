#ifndef MULTIRAMP_TOOLS_IR_RUN_FAULTS_H
#define MULTIRAMP_TOOLS_IR_RUN_FAULTS_H

#include <csignal>
#include <string_view>
#include <utility>
#include <vector>

namespace multiramp::tools {

inline constexpr std::string_view faultAdvice =
    "; --runtime-checks or --device=interp shows where";

/// While it lives, a fault in generated code ends the process with a message
/// and the status 1.
class FaultReporter {
public:
  FaultReporter();
  FaultReporter(const FaultReporter &) = delete;
  FaultReporter &operator=(const FaultReporter &) = delete;
  ~FaultReporter();

private:
  std::vector<std::pair<int, void (*)(int)>> earlierHandlers;
};

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_IR_RUN_FAULTS_H
