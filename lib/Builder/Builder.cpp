// The life of a Builder. Its other methods are in the file of their subject.

#include "lib/Builder/Recorder.h"

using namespace multiramp;
using namespace multiramp::recording;

Builder::Builder(std::string name, FloatMode mode)
    : recorder(std::make_shared<Recorder>()) {
  if (name.empty() || name.find('\0') != std::string::npos)
    fail("the name of a program must not be empty, nor hold a zero byte");
  recorder->program.name = std::move(name);
  setFloatMode(mode);
}

void Builder::setLocation(SourceLocation location) {
  recorder->setLocation(std::move(location));
}

void Builder::setFloatMode(FloatMode mode) {
  recorder->record([&]() -> Result<void> {
    if (mode > FloatMode::Fast)
      return makeError("{} is not a float mode", static_cast<int>(mode));
    recorder->floatMode = mode;
    return {};
  });
}

void Builder::fail(const std::string &message) { recorder->fail(message); }

const std::optional<Error> &Builder::getError() const {
  return recorder->getError();
}
