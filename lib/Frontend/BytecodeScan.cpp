#include "lib/Frontend/BytecodeScan.h"

#include "lib/Frontend/NestingScan.h"

#include "mlir/Bytecode/Encoding.h"
#include "llvm/ADT/StringExtras.h"

#include <array>
#include <vector>

using namespace llvm;
using namespace mlir::bytecode;
using namespace multiramp;

static_assert(kVersion == 6, "check the scan against the new bytecode format");

namespace {

/// What the cursors of one file share. Once there is a fault, every read gives
/// zero, so every loop ends.
struct ScanStatus {
  void refuse(std::string message) {
    if (!fault)
      fault = std::move(message);
  }
  void require(bool isWellFormed) {
    if (!isWellFormed)
      refuse("the bytecode is truncated or damaged");
  }

  StringRef file;
  uint64_t version = 0;
  uint64_t alignment = 1;
  std::optional<std::string> fault = {};
};

class ByteCursor {
public:
  ByteCursor(ScanStatus &status, StringRef bytes)
      : status(&status), rest(bytes) {}

  explicit operator bool() const { return !status->fault; }
  bool hasMore() const { return *this && !rest.empty(); }

  StringRef takeBytes(uint64_t count) {
    status->require(count <= rest.size());
    StringRef taken = *this ? rest.take_front(count) : StringRef();
    rest = rest.drop_front(taken.size());
    return taken;
  }
  uint8_t takeByte() {
    StringRef byte = takeBytes(1);
    return byte.empty() ? 0 : byte.front();
  }
  StringRef takeText() {
    StringRef text = takeBytes(rest.find('\0'));
    takeByte();
    return text;
  }

  /// The trailing zeros of the first byte count the bytes that follow it.
  uint64_t takeNumber() {
    uint8_t first = takeByte();
    int more = countr_zero(first);
    uint64_t high = 0;
    for (char byte : reverse(takeBytes(more)))
      high = high << 8 | static_cast<uint8_t>(byte);
    return more == 8 ? high : (high << 8 | first) >> (more + 1);
  }
  /// A number whose lowest bit is a flag.
  std::pair<uint64_t, bool> takeFlagged() {
    uint64_t number = takeNumber();
    return {number >> 1, number & 1};
  }
  /// The length of a list whose items take a byte or more.
  uint64_t takeCount() {
    uint64_t count = takeNumber();
    status->require(count <= rest.size());
    return *this ? count : 0;
  }
  void skipNumbers(uint64_t count) {
    while (count-- > 0 && *this)
      takeNumber();
  }

  /// Its kind and its contents.
  std::pair<uint8_t, StringRef> takeSection() {
    constexpr uint8_t isAligned = 0x80;
    uint8_t kind = takeByte();
    uint64_t length = takeNumber();
    if (kind & isAligned) {
      uint64_t alignment = takeNumber();
      status->require(isPowerOf2_64(alignment));
      status->alignment = std::max(status->alignment, alignment);
      takeBytes((status->file.begin() - rest.begin()) & (alignment - 1));
    }
    return {kind & ~isAligned, takeBytes(length)};
  }

private:
  ScanStatus *status;
  StringRef rest;
};

//===----------------------------------------------------------------------===//
// Ops and regions
//===----------------------------------------------------------------------===//

/// Its recursion ends at the limit on depth.
class OpScan {
public:
  explicit OpScan(ScanStatus &status) : status(status) {}

  void scanBlock(ByteCursor &cursor, size_t depth) {
    auto [count, hasArguments] = cursor.takeFlagged();
    if (hasArguments)
      skipArguments(cursor);
    while (count-- > 0 && cursor)
      scanOp(cursor, depth);
  }

private:
  void skipArguments(ByteCursor &cursor) const {
    uint64_t count = cursor.takeCount();
    for (uint64_t n = 0; n < count; ++n)
      if (cursor.takeFlagged().second ||
          status.version < kElideUnknownBlockArgLocation)
        cursor.takeNumber();
    if (status.version >= kUseListOrdering && cursor.takeByte())
      skipUseLists(cursor, count);
  }

  static void skipUseLists(ByteCursor &cursor, uint64_t values) {
    for (uint64_t lists = values > 1 ? cursor.takeCount() : 1; lists > 0;
         --lists) {
      cursor.skipNumbers(values > 1);
      cursor.skipNumbers(cursor.takeFlagged().first);
    }
  }

  void scanOp(ByteCursor &cursor, size_t depth) {
    using namespace OpEncodingMask;
    // Text need not spell out the outermost module.
    if (depth > 0 && ++ops > maxOpsInSource)
      status.refuse(describeTooManyOps());
    cursor.takeNumber(); // The name.
    uint8_t parts = cursor.takeByte();
    cursor.takeNumber(); // The location.
    cursor.skipNumbers(popcount<uint8_t>(parts & (kHasAttrs | kHasProperties)));
    uint64_t results = parts & kHasResults ? cursor.takeCount() : 0;
    cursor.skipNumbers(results);
    for (uint8_t list : {kHasOperands, kHasSuccessors})
      if (parts & list)
        cursor.skipNumbers(cursor.takeCount());
    if (status.version >= kUseListOrdering && (parts & kHasUseListOrders))
      skipUseLists(cursor, results);
    if (!(parts & kHasInlineRegions))
      return;

    auto [regions, isIsolated] = cursor.takeFlagged();
    if (regions == 0 || !isIsolated || status.version < kLazyLoading)
      return scanRegions(cursor, regions, depth);
    ByteCursor section(status, cursor.takeSection().second);
    scanRegions(section, regions, depth);
  }

  void scanRegions(ByteCursor &cursor, uint64_t count, size_t depth) {
    if (depth > maxBracketDepth)
      status.refuse(describeTooDeep());
    while (count-- > 0 && cursor) {
      uint64_t blocks = cursor.takeCount();
      if (blocks > 0)
        cursor.takeCount(); // The values.
      while (blocks-- > 0 && cursor)
        scanBlock(cursor, depth + 1);
    }
  }

  ScanStatus &status;
  size_t ops = 0;
};

//===----------------------------------------------------------------------===//
// Attributes, locations and types
//===----------------------------------------------------------------------===//

/// The fields of each builtin attribute and type, up to the last that refers to
/// another, in the order of MLIR's BuiltinDialectBytecode.td. `a` and `t` refer
/// to an attribute and a type, `n` is a number and `b` a byte. A capital is a
/// list of those, and `P` a list of pairs of attributes.
constexpr StringRef attributeFields[] = {
    "A", "P",  "",   "nt", "a", "aA", "t", "",  "t",   "t", "aa", "a",
    "A", "Aa", "aa", "",   "t", "t",  "t", "t", "taa", "a", "a"};
constexpr StringRef typeFields[] = {
    "",     "", "TT", "",    "",  "",  "",   "",  "",   "t",  "Nta",
    "aNta", "", "Nt", "aNt", "T", "t", "at", "t", "Nt", "BNt"};

/// Measures the table of attributes and types as the text that it stands for.
class TableScan {
public:
  TableScan(ScanStatus &status, std::vector<bool> isBuiltin)
      : status(status), isBuiltin(std::move(isBuiltin)) {}

  void scan(ByteCursor offsets, ByteCursor contents) {
    attributeCount = offsets.takeCount();
    uint64_t total = attributeCount + offsets.takeCount();
    while (entries.size() < total && offsets) {
      uint64_t dialect = offsets.takeNumber();
      status.require(dialect < isBuiltin.size());
      for (uint64_t count = offsets.takeCount(); count > 0 && offsets;
           --count) {
        auto [size, isEncoded] = offsets.takeFlagged();
        entries.push_back(
            {contents.takeBytes(size), isEncoded, isBuiltin[dialect]});
      }
    }
    for (size_t index = 0; index < entries.size(); ++index)
      measure(index, 0);
  }

private:
  struct TableEntry {
    StringRef bytes;
    /// Otherwise it is text, as affine maps are.
    bool isEncoded;
    bool isBuiltin;
    bool isMeasured = false;
    size_t depth = 0;
    size_t expandedBytes = 0;
  };

  /// `above` is the depth of the entries that lead here. It ends a cycle too.
  void measure(uint64_t index, size_t above) {
    status.require(index < entries.size());
    if (above > maxBracketDepth + 1)
      status.refuse(describeTooDeep());
    if (status.fault || entries[index].isMeasured)
      return;
    TableEntry &entry = entries[index];
    entry.expandedBytes = entry.bytes.size();
    if (!entry.isEncoded) {
      if (std::optional<NestingFault> fault = scanNesting(entry.bytes))
        status.refuse(fault->message);
    } else if (entry.isBuiltin) {
      measureFields(entry, index < attributeCount, above);
    }
    if (entry.depth > maxBracketDepth)
      status.refuse(describeTooDeep());
    if (entry.expandedBytes > maxExpandedBytes + status.file.size())
      status.refuse(
          "an attribute or a type stands for more than the limit of " +
          utostr(maxExpandedBytes) + " bytes");
    entry.isMeasured = true;
  }

  void measureFields(TableEntry &entry, bool isAttribute, size_t above) {
    ByteCursor cursor(status, entry.bytes);
    ArrayRef<StringRef> kinds =
        isAttribute ? ArrayRef(attributeFields) : ArrayRef(typeFields);
    uint64_t kind = cursor.takeNumber();
    for (char field : kind < kinds.size() ? kinds[kind] : "") {
      uint64_t count = isUpper(field) ? cursor.takeCount() : 1;
      char item = toLower(field);
      if (item == 'b')
        cursor.takeBytes(count);
      else if (item == 'n')
        cursor.skipNumbers(count);
      else
        measureItems(entry, cursor, item == 'p' ? 2 * count : count,
                     item == 't', isAttribute, above);
    }
  }

  void measureItems(TableEntry &entry, ByteCursor &cursor, uint64_t count,
                    bool areTypes, bool isAttribute, size_t above) {
    // The type of an attribute stands beside it, not in brackets.
    size_t brackets = isAttribute && areTypes ? 0 : 1;
    while (count-- > 0 && cursor) {
      uint64_t index = cursor.takeNumber();
      status.require(index < (areTypes ? entries.size() : attributeCount));
      index += areTypes ? attributeCount : 0;
      measure(index, above + brackets);
      if (!cursor)
        return;
      entry.depth = std::max(entry.depth, entries[index].depth + brackets);
      entry.expandedBytes += entries[index].expandedBytes;
    }
  }

  ScanStatus &status;
  /// For each dialect. The others that programs use write their entries as
  /// text.
  std::vector<bool> isBuiltin;
  /// The attributes, and then the types.
  std::vector<TableEntry> entries;
  uint64_t attributeCount = 0;
};

/// The lengths come first, from the last string to the first.
std::vector<StringRef> readStrings(ByteCursor cursor) {
  std::vector<uint64_t> lengths(cursor.takeCount());
  for (uint64_t &length : reverse(lengths))
    length = cursor.takeNumber();
  std::vector<StringRef> strings;
  strings.reserve(lengths.size());
  for (uint64_t length : lengths)
    strings.push_back(cursor.takeBytes(length).rtrim('\0'));
  return strings;
}

std::vector<bool> findBuiltinDialect(ScanStatus &status, ByteCursor cursor,
                                     ArrayRef<StringRef> strings) {
  std::vector<bool> isBuiltin;
  for (uint64_t count = cursor.takeCount(); count > 0; --count) {
    auto [name, hasVersion] = status.version < kDialectVersioning
                                  ? std::pair(cursor.takeNumber(), false)
                                  : cursor.takeFlagged();
    if (hasVersion)
      cursor.takeSection();
    isBuiltin.push_back(name < strings.size() && strings[name] == "builtin");
  }
  return isBuiltin;
}

} // namespace

std::optional<std::string> multiramp::scanBytecode(StringRef bytes) {
  ScanStatus status = {bytes};
  ByteCursor file(status, bytes);
  file.takeBytes(4); // The magic number.
  status.version = file.takeNumber();
  // The reader refuses a newer version, and names it.
  if (status.version > kVersion)
    return std::nullopt;
  file.takeText(); // The producer.

  std::array<StringRef, Section::kNumSections> sections;
  while (file.hasMore()) {
    auto [kind, contents] = file.takeSection();
    status.require(kind < sections.size());
    if (file)
      sections[kind] = contents;
  }
  auto open = [&](Section::ID kind) {
    return ByteCursor(status, sections[kind]);
  };
  std::vector<StringRef> strings = readStrings(open(Section::kString));
  TableScan(status,
            findBuiltinDialect(status, open(Section::kDialect), strings))
      .scan(open(Section::kAttrTypeOffset), open(Section::kAttrType));
  ByteCursor ops = open(Section::kIR);
  OpScan(status).scanBlock(ops, 0);
  return status.fault;
}

uint64_t multiramp::findBytecodeAlignment(StringRef bytes) {
  ScanStatus status = {bytes};
  ByteCursor file(status, bytes);
  file.takeBytes(4); // The magic number.
  file.takeNumber(); // The version.
  file.takeText();   // The producer.
  while (file.hasMore())
    file.takeSection();
  return status.alignment;
}
