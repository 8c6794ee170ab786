// One bar for each goal, from a ratio of 1 to the measured one on a logarithmic
// axis. The bars run down two columns.

#include "tools/bench/Report/Report.h"
#include "tools/bench/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

constexpr int kLineHeight = 15;
constexpr int kTop = 58;
constexpr int kColumnWidth = 500;
constexpr int kLabelWidth = 235;
constexpr int kOctaveWidth = 36;
constexpr int kLeastOctave = -2;
constexpr int kMostOctave = 4;

/// A row, or without one the title of a section.
struct Line {
  const Section *section;
  const Row *row;
};

std::string escape(const std::string &text) {
  return replaceAll(replaceAll(text, "&", "&amp;"), "<", "&lt;");
}

double getX(double ratio) {
  double octave =
      std::clamp<double>(std::log2(ratio), kLeastOctave, kMostOctave);
  return kLabelWidth + (octave - kLeastOctave) * kOctaveWidth;
}

std::vector<Line> listLines(const Report &report) {
  std::vector<Line> lines;
  for (const Section &section : report.sections) {
    for (const Row &row : section.rows) {
      if (!row.goal)
        continue;
      if (lines.empty() || lines.back().section != &section)
        lines.push_back({&section, nullptr});
      lines.push_back({&section, &row});
    }
  }
  return lines;
}

std::string drawAxis(int height) {
  std::string svg;
  for (int octave = kLeastOctave; octave <= kMostOctave; ++octave) {
    double ratio = std::exp2(octave);
    svg += fmt::format(R"(<path d="M{0} 0v{1}" stroke="{2}"/>)"
                       R"(<text x="{0}" y="-5" text-anchor="middle">{3}</text>)"
                       "\n",
                       getX(ratio), height, octave == 0 ? "#555" : "#e2e2e2",
                       ratio);
  }
  return svg;
}

std::string drawLine(const Line &line, int y) {
  if (!line.row)
    return fmt::format(R"(<text x="8" y="{}" font-weight="bold">{}</text>)",
                       y + 11, escape(line.section->title));
  const Row &row = *line.row;
  const Ratio &ratio = *row.ratio;
  double left = getX(std::min(ratio.best, 1.0));
  double right = getX(std::max(ratio.best, 1.0));
  return fmt::format(
      R"(<text x="16" y="{0}">{1}</text>)"
      R"(<rect x="{2:.1f}" y="{3}" width="{4:.1f}" height="9" fill="{5}"/>)"
      R"(<path d="M{6:.1f} {7}H{8:.1f}" stroke="#222"/>)"
      R"(<path d="M{9:.1f} {10}v13" stroke="#e69f00" stroke-width="2"/>)"
      R"(<text x="{11}" y="{0}" text-anchor="end" fill="{5}">{12:.2f}</text>)",
      y + 11, escape(row.name), left, y + 3, right - left,
      row.missesGoal() ? "#d1342b" : "#3b82b8", getX(ratio.low), y + 7.5,
      getX(ratio.high), getX(*row.goal), y + 1, kColumnWidth - 10, ratio.best);
}

} // namespace

std::string bench::formatPlot(const Report &report) {
  std::vector<Line> lines = listLines(report);
  int count = static_cast<int>(lines.size());
  int perColumn = (count + 1) / 2;
  int height = perColumn * kLineHeight;
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="10">
<rect width="100%" height="100%" fill="white"/>
<text x="8" y="18" font-size="13" font-weight="bold">MultiRamp's speed over its best rival's: right of 1 is a win</text>
<text x="8" y="34">The orange mark is the goal, red misses it, and the black line is the spread. Bars stop at the ends of the axis.</text>
)",
      2 * kColumnWidth, kTop + height + 8);
  for (int column = 0; column < 2; ++column) {
    svg += fmt::format("<g transform=\"translate({} {})\">\n{}",
                       column * kColumnWidth, kTop, drawAxis(height));
    int first = column * perColumn;
    for (int n = first; n < std::min(count, first + perColumn); ++n)
      svg += drawLine(lines[n], (n - first) * kLineHeight) + "\n";
    svg += "</g>\n";
  }
  return svg + "</svg>\n";
}
