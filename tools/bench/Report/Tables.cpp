#include "tools/bench/Report/Report.h"

#include <fmt/format.h>

#include <algorithm>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

/// About three digits, and never an exponent.
std::string formatValue(double value) {
  int decimals = value >= 100 ? 0 : value >= 10 ? 1 : value >= 0.1 ? 2 : 4;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string formatSpread(const Ratio &ratio) {
  return fmt::format("{:.2f}-{:.2f}", ratio.low, ratio.high);
}

std::string formatCells(const std::vector<std::string> &cells) {
  return fmt::format("| {} |\n", fmt::join(cells, " | "));
}

std::vector<std::string> listContenders(const Section &section) {
  std::vector<std::string> names;
  for (const Row &row : section.rows)
    for (const Figure &figure : row.figures)
      if (std::ranges::count(names, figure.name) == 0)
        names.push_back(figure.name);
  return names;
}

std::vector<std::string> getRatioCells(const Row &row) {
  if (!row.ratio)
    return {"", "", ""};
  std::string_view mark = row.missesGoal() ? "**" : "";
  return {fmt::format("{0}{1:.2f}{0}", mark, row.ratio->best),
          formatSpread(*row.ratio), row.goal ? fmt::to_string(*row.goal) : ""};
}

std::string formatTable(const Section &section) {
  std::vector<std::string> names = listContenders(section);
  if (names.empty())
    return "";
  bool hasRatios = std::ranges::any_of(
      section.rows, [](const Row &row) { return row.ratio.has_value(); });
  std::vector<std::string> cells = {"Row", "Unit"};
  cells.insert(cells.end(), names.begin(), names.end());
  if (hasRatios)
    cells.insert(cells.end(), {"Ratio", "Spread", "Goal"});
  std::string text = "\n" + formatCells(cells) + "|---|---|";
  for (size_t column = 2; column < cells.size(); ++column)
    text += "--:|";
  text += "\n";
  for (const Row &row : section.rows) {
    if (row.figures.empty())
      continue;
    cells = {row.name, row.unit};
    for (const std::string &name : names) {
      auto figure = std::ranges::find(row.figures, name, &Figure::name);
      cells.push_back(figure == row.figures.end() ? ""
                                                  : formatValue(figure->value));
    }
    if (hasRatios)
      std::ranges::copy(getRatioCells(row), std::back_inserter(cells));
    text += formatCells(cells);
  }
  return text;
}

std::string formatSummary(const Report &report) {
  std::string text = "| Section | Goals met | Missed, with ratio and goal |\n"
                     "|---|--:|---|\n";
  for (const Section &section : report.sections) {
    size_t goals = 0;
    std::vector<std::string> misses;
    for (const Row &row : section.rows) {
      goals += row.goal.has_value();
      if (row.missesGoal())
        misses.push_back(fmt::format("{} ({:.2f}, {})", row.name,
                                     row.ratio->best, *row.goal));
    }
    if (goals > 0)
      text +=
          fmt::format("| {} | {} of {} | {} |\n", section.title,
                      goals - misses.size(), goals, fmt::join(misses, ", "));
  }
  return text;
}

} // namespace

std::string bench::formatLine(const Row &row) {
  std::string line = fmt::format("{:<40}", row.name);
  if (row.figures.empty())
    return line + "skipped: " + row.skipReason + "\n";
  if (row.ratio)
    line += fmt::format("{:>6.2f} {:<14}", row.ratio->best,
                        formatSpread(*row.ratio));
  line += fmt::format("{:<11}{}:",
                      !row.goal          ? ""
                      : row.missesGoal() ? fmt::format("MISS {}", *row.goal)
                                         : "met",
                      row.unit);
  for (const Figure &figure : row.figures)
    line += fmt::format("  {} {}", figure.name, formatValue(figure.value));
  return line + "\n";
}

std::string bench::formatMarkdown(const Report &report) {
  std::string text;
  for (const std::string &fact : report.setting)
    text += "- " + fact + "\n";
  text += "\n" + formatSummary(report);
  for (const Section &section : report.sections) {
    if (section.rows.empty())
      continue;
    text += fmt::format("\n### {}\n\n{}\n{}", section.title, section.note,
                        formatTable(section));
    for (const Row &row : section.rows)
      if (row.figures.empty())
        text +=
            fmt::format("\n{} was skipped: {}.\n", row.name, row.skipReason);
  }
  return text;
}
