#include "tools/bench/Suite.h"

#include "lib/Support/Errors.h"
#include "tools/Common/CommandLine.h"

#include <algorithm>
#include <cstdio>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

struct Score {
  const Contender *contender;
  Times times;

  double getBest() const { return std::ranges::min(times); }
};

std::vector<Score> keepBestVariants(std::span<const Contender> contenders,
                                    std::span<const Times> times) {
  std::vector<Score> scores;
  for (size_t n = 0; n < contenders.size(); ++n) {
    Score score = {&contenders[n], times[n]};
    auto same = std::ranges::find(scores, contenders[n].name,
                                  [](auto &s) { return s.contender->name; });
    if (same == scores.end())
      scores.push_back(score);
    else if (score.getBest() < same->getBest())
      *same = score;
  }
  return scores;
}

std::optional<Ratio> compareWithBestRival(std::span<const Score> scores,
                                          size_t oursCount) {
  const Score &ours =
      *std::ranges::max_element(scores.first(oursCount), {}, &Score::getBest);
  const Score *rival = nullptr;
  for (const Score &score : scores.subspan(oursCount))
    if (score.contender->isRival &&
        (!rival || score.getBest() < rival->getBest()))
      rival = &score;
  if (!rival)
    return std::nullopt;
  Times ratios;
  std::ranges::transform(rival->times, ours.times, ratios.begin(),
                         std::divides());
  auto [low, high] = std::ranges::minmax(ratios);
  return Ratio{rival->getBest() / ours.getBest(), low, high};
}

} // namespace

void Suite::startSection(std::string title, std::string note) {
  report.sections.push_back({std::move(title), std::move(note), {}});
}

void Suite::describe(const std::string &fact) {
  if (std::ranges::count(report.setting, fact) == 0)
    report.setting.push_back(fact);
}

Result<void> Suite::addRow(const std::string &name, const Action &body) {
  bool isWanted = options.patterns.empty();
  for (const std::string &pattern : options.patterns) {
    if (name.find(pattern) == std::string::npos)
      continue;
    isWanted = true;
    usedPatterns.insert(pattern);
  }
  if (!isWanted)
    return {};
  if (options.listsOnly) {
    tools::print(name + "\n");
    return {};
  }
  currentRow = name;
  if (Result<void> outcome = body(); !outcome)
    return makeError("{}: {}", name, outcome.error().message);
  return {};
}

Result<Row> Suite::measure(const Match &match) const {
  std::vector<Contender> all = match.contenders;
  all.insert(all.end(), match.baselines.begin(), match.baselines.end());
  MULTIRAMP_LET(times, timeInTurns(all, match.seconds * options.patience));
  for (size_t n = 0; n < match.baselines.size(); ++n)
    for (double &time : times[n])
      time -= std::ranges::min(times[match.contenders.size() + n]);
  std::vector<Score> scores = keepBestVariants(match.contenders, times);
  Row row = {.unit = match.unit.name,
             .ratio = compareWithBestRival(scores, match.ours)};
  if (row.ratio)
    row.goal = match.goal;
  for (const Score &score : scores)
    row.figures.push_back(
        {score.contender->name, match.unit.show(score.getBest())});
  return row;
}

Result<void> Suite::play(const Match &match) {
  MULTIRAMP_LET(row, measure(match));
  record(std::move(row));
  return {};
}

void Suite::record(Row row) {
  row.name = currentRow;
  tools::print(formatLine(row));
  std::fflush(stdout);
  report.sections.back().rows.push_back(std::move(row));
}

Result<void> Suite::skip(std::string reason) {
  record({.skipReason = std::move(reason)});
  return {};
}

Result<Report> Suite::finish() const {
  for (const std::string &pattern : options.patterns)
    if (!usedPatterns.contains(pattern))
      return makeError("no row's name contains '{}'; see --list", pattern);
  return report;
}
