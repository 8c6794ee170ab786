// Any words as the arguments of ir-run. The first bytes choose a signature, and
// each line after them is a word.

#include "test/Fuzz/Parsers/Require.h"
#include "tools/Harness/Inputs.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

using namespace multiramp;
using namespace multiramp::tools;
using fuzz::require;
using llvm::StringRef;

static Parameter chooseParameter(uint8_t choice) {
  constexpr int types = 10;
  auto type = static_cast<ElementType>(choice % types);
  int form = choice / types % 6;
  if (form < 2)
    return Parameter::scalar("x", type);
  Parameter buffer = Parameter::buffer("x", type, form - 2, Access::ReadWrite);
  if (choice >= 128 && !buffer.sizes.empty())
    buffer.sizes.back() = 3;
  return buffer;
}

/// An array that this machine could hold, but that takes long to fill.
static bool isSlow(StringRef word) {
  double elements = 1;
  for (StringRef digits : llvm::split(word.split(':').second, 'x'))
    if (uint64_t size = 0; !digits.getAsInteger(10, size))
      elements *= static_cast<double>(size);
  return elements > 1e4 && elements < 1e13;
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  auto [choices, lines] = StringRef(data, size).split('\n');
  // A word may name a file. Without a slash, it is in the empty working folder.
  if (choices.size() > 8 || lines.contains('/') || lines.contains('\0'))
    return -1;
  Signature signature;
  for (uint8_t choice : choices.bytes())
    signature.parameters.push_back(chooseParameter(choice));
  std::vector<std::string> words;
  for (StringRef word : llvm::split(lines, '\n'))
    words.push_back(word.str());
  if (std::ranges::any_of(words, isSlow))
    return -1;

  Result<std::vector<Input>> inputs = parseInputs(signature, words);
  if (!inputs)
    return 0;
  for (auto [input, parameter] :
       llvm::zip_equal(*inputs, signature.parameters)) {
    const Input &owner = input.sameAs ? inputs->at(*input.sameAs) : input;
    const Array &array = owner.array;
    require(!owner.sameAs && array.type == parameter.type &&
                array.sizes.size() == parameter.sizes.size() &&
                array.bytes.size() == countBytes(array.type, array.sizes),
            "an input suits its parameter");
    require(chooseStrides(parameter, array.sizes).size() == array.sizes.size(),
            "an input can be laid out");
  }
  return 0;
}
