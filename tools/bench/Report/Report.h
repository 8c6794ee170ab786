// What the benchmark found, and the forms in which it is shown.

#ifndef MULTIRAMP_TOOLS_BENCH_REPORT_REPORT_H
#define MULTIRAMP_TOOLS_BENCH_REPORT_REPORT_H

#include <optional>
#include <string>
#include <vector>

namespace multiramp::bench {

struct Figure {
  std::string name;
  double value;
};

/// The best rival's cost over ours, so more is better in every row.
struct Ratio {
  double best;
  /// The least and the most among the stretches of the measurement.
  double low;
  double high;
};

struct Row {
  std::string name;
  std::string unit;
  /// Ours comes first.
  std::vector<Figure> figures;
  std::optional<Ratio> ratio;
  /// The least ratio that is good enough.
  std::optional<double> goal;
  /// Why there are no figures, if there are none.
  std::string skipReason;

  /// Judged as it is printed, to two decimals.
  bool missesGoal() const {
    return ratio && goal && ratio->best + 0.005 < *goal;
  }
};

struct Section {
  std::string title;
  /// A paragraph before the table.
  std::string note;
  std::vector<Row> rows;
};

struct Report {
  /// The hardware, and the versions of the peers.
  std::vector<std::string> setting;
  std::vector<Section> sections;
};

/// One line for a terminal.
std::string formatLine(const Row &row);
/// A summary, and a table for each section.
std::string formatMarkdown(const Report &report);
/// An SVG picture of each ratio that has a goal.
std::string formatPlot(const Report &report);

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_REPORT_REPORT_H
