#include "lib/Builder/Messages.h"

#include "lib/Builder/Print/Print.h"

using namespace multiramp;
using namespace multiramp::recording;

Result<void> recording::emitAssertion(Recorder &recorder, ValueId condition,
                                      std::string_view message) {
  if (recorder.isInCombiner())
    return makeError("a combiner makes an assertion");
  recorder.program.assertsOrPrints = true;
  recorder.emit({"cf.assert $, " + quote(message), {condition}});
  return {};
}

void Builder::assertThat(const Value &condition, const std::string &message) {
  recorder->record([&]() -> Result<void> {
    MULTIRAMP_LET(value,
                  recorder->useAs(condition, ScalarType::Bool, "a condition"));
    return emitAssertion(*recorder, value, message);
  });
}

/// A float gets enough digits to tell it from its neighbours.
static std::string_view conversionFor(ScalarType type) {
  if (!holdsFloat(type))
    return isSignedInteger(type) ? "%lld" : "%llu";
  return widthOf(type) == 16 ? "%.5g" : widthOf(type) == 32 ? "%.9g" : "%.17g";
}

static Result<std::string> toPrintfFormat(std::string_view format,
                                          std::span<const ScalarType> types) {
  std::string text;
  size_t places = 0;
  while (!format.empty()) {
    char next = format.front();
    bool isBrace = next == '{' || next == '}';
    if (format.starts_with("{}")) {
      text += places < types.size() ? conversionFor(types[places]) : "";
      ++places;
    } else if (next == 0 || (isBrace && !format.substr(1).starts_with(next))) {
      return makeError("the format of a print has a {}",
                       isBrace ? "brace that is neither doubled nor part of {}"
                               : "zero byte");
    } else {
      text.append(next == '%' ? 2 : 1, next);
    }
    format.remove_prefix(isBrace ? 2 : 1);
  }
  if (places != types.size())
    return makeError(
        "the format of a print has {} place{}, but is given {} value{}", places,
        places == 1 ? "" : "s", types.size(), types.size() == 1 ? "" : "s");
  return text + '\n';
}

void Builder::print(const std::string &format, const Values &values) {
  recorder->record([&]() -> Result<void> {
    if (recorder->isInCombiner())
      return makeError("a combiner prints");
    std::vector<ValueId> operands;
    std::vector<ScalarType> types;
    std::string places, spelledTypes;
    for (const Value &value : values) {
      MULTIRAMP_LET(id, recorder->use(value));
      operands.push_back(id);
      types.push_back(recorder->typeOf(id));
      places += ", $";
      spelledTypes.append(spelledTypes.empty() ? " : " : ", ")
          .append(spell(types.back()));
    }
    MULTIRAMP_LET(text, toPrintfFormat(format, types));
    recorder->program.assertsOrPrints = true;
    recorder->emit(
        {"gpu.printf " + quote(text) + places + spelledTypes, operands});
    return {};
  });
}
