#ifndef MULTIRAMP_TOOLS_BENCH_SUITE_H
#define MULTIRAMP_TOOLS_BENCH_SUITE_H

#include "tools/bench/Report/Report.h"
#include "tools/bench/Timing.h"

#include <set>

namespace multiramp::bench {

/// How the seconds of a row are shown.
struct Unit {
  std::string name;
  double factor;
  bool isRate;

  /// As in "GB/s", for `amount` bytes or operations in one call.
  static Unit giga(std::string name, double amount) {
    return {std::move(name), amount / 1e9, true};
  }
  static Unit milliseconds() { return {"ms", 1e3, false}; }
  static Unit microseconds() { return {"us", 1e6, false}; }
  static Unit nanoseconds() { return {"ns", 1e9, false}; }

  double show(double seconds) const {
    return isRate ? factor / seconds : factor * seconds;
  }
};

struct Match {
  Unit unit;
  std::optional<double> goal;
  /// Ours comes first. Those that share a name are variants, of which the best
  /// counts.
  std::vector<Contender> contenders;
  double seconds = 0.6;
  /// None, or for each contender one whose time is taken off its own.
  std::vector<Contender> baselines = {};
  /// If several of the first contenders are ours, the slowest of them counts.
  size_t ours = 1;
};

/// Runs the rows that were asked for, prints them, and gathers the report.
class Suite {
public:
  struct Options {
    /// A row runs if its name contains one of them, or if there are none.
    std::vector<std::string> patterns;
    /// Print the names of the rows, and run none.
    bool listsOnly = false;
    /// Multiplies the time that each row is given.
    double patience = 1;
  };

  explicit Suite(Options options) : options(std::move(options)) {}

  /// Later rows go under `title`.
  void startSection(std::string title, std::string note);
  /// Adds a line to the report's setting, once.
  void describe(const std::string &fact);

  /// Calls `body` if the row is wanted. It ends in `play`, `record` or `skip`.
  Result<void> addRow(const std::string &name, const Action &body);

  /// Times contenders whose results have been checked.
  Result<Row> measure(const Match &match) const;
  /// The same, and records the row.
  Result<void> play(const Match &match);
  void record(Row row);
  /// For what this machine cannot run.
  Result<void> skip(std::string reason);

  /// Fails if a pattern named no row.
  Result<Report> finish() const;

private:
  Options options;
  std::set<std::string> usedPatterns;
  std::string currentRow;
  Report report;
};

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_SUITE_H
