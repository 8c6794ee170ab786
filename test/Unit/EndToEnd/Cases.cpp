#include "test/Unit/EndToEnd/Cases.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "lib/Support/Numbers.h"
#include "tools/Harness/Reference.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <random>
#include <sstream>

using namespace multiramp;
using namespace multiramp::test;
using namespace multiramp::tools;

static bool isOwnKind(const std::string &word) {
  return word.starts_with("negative:") || word.starts_with("nan:") ||
         word.starts_with("wide:") || word.starts_with("below:");
}

/// Turns a random array into one of the kind that `word` names.
static void adjust(Array &array, const std::string &word,
                   std::mt19937_64 &random) {
  for (size_t element = 0; element < array.count(); ++element) {
    auto set = [&](double value) {
      array.setBits(element, isFloat(array.type)
                                 ? encodeFloat(array.type, value)
                                 : static_cast<int64_t>(value));
    };
    if (word.starts_with("below:"))
      set(static_cast<double>(random() % std::stoul(word.substr(6))));
    else if (word.starts_with("negative:"))
      set(-1 - static_cast<double>(random() % 32) / 8);
    else if (word.starts_with("wide:")) {
      double significand = std::normal_distribution()(random);
      set(std::ldexp(significand, static_cast<int>(random() % 24) - 12));
    } else if (element == array.count() / 2)
      set(NAN);
  }
}

std::vector<std::string> test::findLines(const std::string &text,
                                         const std::string &key) {
  std::string prefix = "// " + key + ": ";
  std::vector<std::string> found;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with(prefix))
      found.push_back(line.substr(prefix.size()));
  return found;
}

static Result<std::vector<Input>> makeInputs(const Signature &signature,
                                             const std::string &caseLine) {
  std::istringstream stream(caseLine);
  std::vector<std::string> words(std::istream_iterator<std::string>(stream),
                                 {});
  std::vector<std::string> standardWords = words;
  for (std::string &word : standardWords)
    if (isOwnKind(word))
      word = "rand" + word.substr(word.rfind(':'));
  MULTIRAMP_LET(inputs, parseInputs(signature, standardWords));
  std::mt19937_64 random(caseLine.size());
  for (size_t position = 0; position < words.size(); ++position)
    if (isOwnKind(words[position]))
      adjust(inputs[position].array, words[position], random);
  return std::move(inputs);
}

std::vector<std::string> test::findKernels() {
  std::vector<std::string> names;
  for (const auto &file :
       std::filesystem::recursive_directory_iterator(KERNELS_FOLDER))
    if (file.path().extension() == ".mlir")
      names.push_back(
          file.path().lexically_relative(KERNELS_FOLDER).replace_extension());
  std::ranges::sort(names);
  return names;
}

Result<Source> test::readKernel(const std::string &name) {
  MULTIRAMP_LET(text, readFile(KERNELS_FOLDER "/" + name + ".mlir"));
  return Source{std::move(text), name + ".mlir"};
}

Result<std::vector<test::Case>> test::interpretCases(const Source &source) {
  MULTIRAMP_LET(reference, Reference::load(source, ""));
  Tolerance tolerance;
  for (const std::string &bound : findLines(source.bytes, "TOLERANCE"))
    tolerance.relative = std::stod(bound);
  std::vector<Case> cases;
  for (const std::string &line : findLines(source.bytes, "CASE")) {
    MULTIRAMP_LET(inputs, makeInputs(reference.getSignature(), line));
    MULTIRAMP_LET(expected, reference.run(inputs));
    cases.push_back({line, std::move(inputs), std::move(expected), tolerance});
  }
  if (cases.empty())
    return makeError("{} has no CASE line", source.name);
  return cases;
}
