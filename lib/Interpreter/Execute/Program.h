// What the decoder hands to the executor: flat code over a frame of lanes.
//
// Every SSA value is a run of consecutive slots in its function's frame: one
// for a scalar, one for each lane of a vector (row-major), and a descriptor
// for a memref. Nothing under Execute/ includes MLIR.

#ifndef MULTIRAMP_LIB_INTERPRETER_EXECUTE_PROGRAM_H
#define MULTIRAMP_LIB_INTERPRETER_EXECUTE_PROGRAM_H

#include "lib/Interpreter/Execute/Numbers.h"
#include "lib/Interpreter/Options.h"

#include <deque>
#include <string_view>
#include <vector>

namespace multiramp::interp {

class Executor;
struct Instruction;

using Slot = uint32_t;
inline constexpr Slot kNoSlot = UINT32_MAX;

/// An index into `DecodedProgram::sites`. Zero is no site.
using Site = uint32_t;

/// Zero for a sound value, and otherwise the site that made it poison. Taints
/// combine by taking the greater.
using Taint = Site;

inline bool isPoison(Taint taint) { return taint != 0; }

struct Lane {
  /// Sign-extended from the element's width, floats too. So true is -1.
  int64_t bits = 0;
  Taint taint = 0;
};

/// Where the parts of a memref lie among its slots. Element `i` is at byte
/// `base + (offset + sum(i[k] * stride[k])) * elementBytes`.
struct Descriptor {
  Slot first = kNoSlot;
  unsigned rank = 0;

  Slot allocation() const { return first; }
  Slot base() const { return first + 1; }
  Slot offset() const { return first + 2; }
  Slot size(unsigned k) const { return first + 3 + k; }
  Slot stride(unsigned k) const { return first + 3 + rank + k; }
  unsigned lanes() const { return 3 + (2 * rank); }
};

enum Flag : uint8_t {
  NoSignedWrap = 1 << 0,
  NoUnsignedWrap = 1 << 1,
  Exact = 1 << 2,
  NoNaNs = 1 << 3,
  NoInfinities = 1 << 4,
  /// A comparison or a loop reads its integers as unsigned.
  Unsigned = 1 << 5,
  /// A wide shift, a cast out of range or new memory gives poison, as in LLVM.
  Lowered = 1 << 6,
};

/// A comparison is the set of outcomes for which it is true.
enum Relation : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

/// Runs one instruction. Returns the next, or null to go back to the executor.
using Handler = const Instruction *(*)(const Instruction &, Lane *frame,
                                       Executor &);

/// Each handler says, in Handlers.h, which fields it reads.
struct Instruction {
  Handler handler = nullptr;
  Slot result = kNoSlot;
  Slot a = kNoSlot;
  Slot b = kNoSlot;
  Slot c = kNoSlot;
  uint32_t lanes = 1;
  /// Of `a`, or of the elements of `memref`.
  NumberType type = {};
  NumberType resultType = {};
  uint8_t flags = 0;
  Site site = 0;
  Descriptor memref = {};
  /// A jump's distance, a function's number or a like constant.
  int64_t immediate = 0;
  std::vector<Slot> list = {};
  std::string_view text = {};
};

/// Its parameters are the first slots of its frame.
struct Function {
  struct Constant {
    Slot slot;
    Lane lane;
  };

  std::vector<Instruction> code;
  std::vector<Constant> constants;
  uint32_t frameLanes = 0;
};

struct Global {
  Site site = 0;
  NumberType type;
  int64_t elements = 0;
  uint64_t alignment = 0;
  /// Empty if it starts as zeros.
  std::vector<int64_t> initial;
  bool isConstant = false;
};

struct DecodedProgram {
  /// The entry comes first.
  std::deque<Function> functions;
  std::vector<Global> globals;
  std::vector<mlir::Operation *> sites = {nullptr};
};

} // namespace multiramp::interp

#endif // MULTIRAMP_LIB_INTERPRETER_EXECUTE_PROGRAM_H
