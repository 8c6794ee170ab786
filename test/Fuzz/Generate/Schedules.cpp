// Random schedules, which no pass may trust. Most are of no use, and many are
// illegal.

#include "test/Fuzz/Generate/Generate.h"

#include "llvm/ADT/StringExtras.h"

namespace multiramp::fuzz {
namespace {

/// With the lanes of the requests, this stays within the limit of a nest.
constexpr int64_t kMostLanes = 128;

/// An open brace of the program.
struct OpenRegion {
  /// For the body of a loop, its attribute.
  std::string schedule;
  int64_t lanesLeft = kMostLanes;
  /// Placing a whole run of loops makes a band that can be reordered.
  bool isPlaced = false, isLaunch = false;
  /// Most transformations leave a loop alone that has lanes or a place.
  bool isRestructured = false;
  /// Only what a GPU's groups do is drawn, and the scheduler finds the
  /// launches.
  bool isDistributed = false, isTiled = false;
};

std::string drawSchedule(Random &random, OpenRegion &region) {
  std::vector<std::string> fields;
  auto flag = [&](int chance, const char *name) {
    bool isSet = random.percent(chance);
    if (isSet)
      fields.emplace_back(name);
    return isSet;
  };
  auto number = [&](int chance, const char *name,
                    std::initializer_list<int64_t> choices,
                    int64_t most = INT64_MAX) -> int64_t {
    int64_t value = std::min(random.oneOf(choices), most);
    if (!random.percent(chance))
      return 1;
    fields.push_back(text(name, " = ", value));
    return value;
  };

  if (region.isDistributed) {
    flag(70, "shared");
    flag(30, "alternates");
    flag(70, "matrix_unit");
    number(70, "grain", {1, 2, 3, 4, 8});
    number(80, "team", {1, 2, 4, 8, 32, 64, 256});
    number(40, "slice", {1, 2, 3, 8});
    if (region.isTiled) {
      number(95, "tile", {2, 8, 16, 16, 32, 32, 64});
      number(20, "least_side", {2, 4});
    }
    return "{" + llvm::join(fields, ", ") + "}";
  }
  if (region.isRestructured) {
    for (const char *name : {"distinct", "distributed", "inlined", "blocked",
                             "specialized", "peeled", "flattened"})
      flag(20, name);
    number(20, "merged", {1, 2, 3});
    number(20, "stages", {2, 2, 3, 4});
    number(10, "wavefront_bytes", {1, 256, 4096});
    number(10, "copies", {2, 3, 5});
    number(60, "block", {1, 2, 3, 4, 8});
    number(20, "block_bytes", {1, 64, 1024});
    number(30, "panel", {1, 2, 4});
    number(30, "row_panel", {1, 2, 3});
    number(30, "likely", {1, 2, 3});
    return "{" + llvm::join(fields, ", ") + "}";
  }

  region.isPlaced = random.percent(region.isPlaced ? 90 : 50);

  if (region.isPlaced) {
    number(100, "order", {0, 1, 2, 3});
    region.isLaunch = flag(region.isLaunch ? 80 : 50, "launch");
    flag(60, "tested");
    flag(60, "accumulates");
    flag(50, "shares_rows");
    number(70, "grain", {1, 2, 3, 4, 8});
  }
  flag(40, "unrolled");
  flag(50, "sheared");
  number(70, "axis", {0, 1, 2, 3});
  number(70, "remainder", {1, 2, 3, 4, 8});
  region.lanesLeft /=
      number(85, "lanes", {1, 2, 3, 4, 4, 5, 8, 16}, region.lanesLeft);
  region.lanesLeft /= number(30, "interleave", {2, 2, 3}, region.lanesLeft);
  return "{" + llvm::join(fields, ", ") + "}";
}

/// The attribute for the loop that `line` opens, or nothing.
std::string drawAttribute(Random &random, llvm::StringRef line,
                          OpenRegion &region) {
  if (line.contains("scf.for ") || line.contains("affine.for "))
    return "mr.schedule = " + drawSchedule(random, region);
  if (!line.contains(".parallel (") && !line.contains(".forall ("))
    return "";
  llvm::StringRef variables = line.split(" (").second.split(')').first;
  std::vector<std::string> schedules(variables.count(',') + 1);
  for (std::string &schedule : schedules)
    schedule = drawSchedule(random, region);
  return "mr.schedule = [" + llvm::join(schedules, ", ") + "]";
}

} // namespace

void drawSchedules(Case &test, Random &random, int groupsPercent,
                   int tilesPercent) {
  std::vector<OpenRegion> open(1);
  open.front().isRestructured = random.percent(35);
  open.front().isDistributed = random.percent(groupsPercent);
  open.front().isTiled = random.percent(tilesPercent);
  std::string program;
  for (llvm::StringRef line : llvm::split(test.program, '\n')) {
    std::string schedule;
    for (char c : line) {
      if (c == '{') {
        open.push_back(open.back());
        open.back().schedule.clear();
      } else if (c == '}') {
        schedule += open.back().schedule;
        open.pop_back();
      }
    }
    if (line.ends_with("{"))
      open.back().schedule = drawAttribute(random, line, open.back());

    if (schedule.empty())
      program += line;
    else if (line.contains("{mr.vectorize"))
      program += text(line.drop_back(), ", ", schedule, "}");
    else
      program += text(line, " {", schedule, "}");
    program += '\n';
  }
  program.pop_back();
  test.program = std::move(program);
}

} // namespace multiramp::fuzz
