#include "tools/Common/CommandLine.h"

#include "lib/Frontend/Limits.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <new>

#include <unistd.h>

using namespace multiramp;
using namespace multiramp::tools;

namespace {

std::string listFlags(const Tool &tool) {
  std::string text;
  for (const Flag &flag : tool.flags) {
    std::string spelling(flag.name);
    if (!flag.value.empty())
      spelling += (flag.name.size() > 2 ? "=" : " ") + std::string(flag.value);
    text += fmt::format("\n  {:<17} {}", spelling, flag.help);
  }
  return text;
}

/// Reads the flag at the front of `words`, and its value.
Result<void> takeFlag(const Tool &tool, std::span<char *> &words,
                      CommandLine &line) {
  std::string_view word = words.front();
  words = words.subspan(1);
  size_t equals = word.find('=');
  std::string_view name = word.substr(0, equals);
  auto flag = std::ranges::find(tool.flags, name, &Flag::name);
  if (flag == tool.flags.end())
    return makeError("unknown flag '{}'; the flags are:{}", name,
                     listFlags(tool));

  std::string &value = line.flags[flag->name];
  if (flag->value.empty() && equals != std::string_view::npos)
    return makeError("{} takes no value", name);
  if (flag->value.empty())
    return {};
  if (equals != std::string_view::npos) {
    value = word.substr(equals + 1);
  } else if (!words.empty() && words.front() != std::string_view("--")) {
    value = words.front();
    words = words.subspan(1);
  }
  if (value.empty())
    return makeError("{} needs a value: {}", name, flag->help);
  return {};
}

Result<void> parseAndRun(const Tool &tool, std::span<char *> words) {
  CommandLine line;
  while (!words.empty()) {
    std::string_view word = words.front();
    if (word == "--") {
      line.rest.assign(words.begin() + 1, words.end());
      break;
    }
    if (word == "--help" || word == "-h") {
      print(fmt::format("{}{}\n", tool.usage, listFlags(tool)));
      return {};
    }
    if (word.size() > 1 && word.front() == '-') {
      MULTIRAMP_TRY(takeFlag(tool, words, line));
    } else {
      line.files.emplace_back(word);
      words = words.subspan(1);
    }
  }
  return tool.run(line);
}

} // namespace

std::string CommandLine::get(std::string_view flag,
                             std::string_view absent) const {
  auto found = flags.find(flag);
  return found == flags.end() ? std::string(absent) : found->second;
}

Result<Source> CommandLine::readSource() const {
  if (files.empty())
    return makeError("no input file; see --help");
  if (files.size() > 1)
    return makeError("unexpected '{}' after the input file; see --help",
                     files[1]);
  return tools::readSource(files.front());
}

Result<Source> tools::readSource(const std::string &path) {
  bool isPiped = path == "-";
  std::string name = isPiped ? "<stdin>" : path;
  MULTIRAMP_LET(bytes, isPiped ? readToEnd(STDIN_FILENO, name, maxSourceBytes)
                               : readFile(path, maxSourceBytes));
  return Source{std::move(bytes), std::move(name)};
}

Result<void> tools::checkNotInput(const std::string &output,
                                  const std::string &input) {
  std::string written = output == "-" ? "/dev/stdout" : output;
  std::string read = input == "-" ? "/dev/stdin" : input;
  std::error_code isMissing;
  if (std::filesystem::is_regular_file(read, isMissing) &&
      std::filesystem::equivalent(read, written, isMissing))
    return makeError("the output '{}' would overwrite the input '{}'", written,
                     read);
  return {};
}

void tools::print(std::string_view bytes) {
  std::fwrite(bytes.data(), 1, bytes.size(), stdout);
}

void tools::beginTool() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::set_new_handler([] {
    std::fputs("error: out of memory\n", stderr);
    std::_Exit(1);
  });
}

int tools::endTool(std::string_view name, Result<void> outcome) {
  if ((std::fflush(stdout) != 0 || std::ferror(stdout)) && outcome)
    outcome = makeError("cannot write the output: {}", std::strerror(errno));
  if (outcome)
    return 0;
  std::cerr << name << ": error: " << outcome.error().message << "\n";
  return 1;
}

int tools::runTool(const Tool &tool, int argc, char **argv) {
  beginTool();
  return endTool(tool.name,
                 parseAndRun(tool, std::span(argv, argc).subspan(1)));
}
