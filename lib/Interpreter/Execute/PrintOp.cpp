#include "lib/Interpreter/Execute/Executor.h"
#include "lib/Interpreter/Execute/Handlers.h"
#include "lib/Support/PrintFormat.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

namespace multiramp::interp {

template <typename T>
static std::string formatAs(const std::string &format, T value) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format(format.c_str(), value);
  return text;
}

static std::string formatLane(const PrintedValue &printed, NumberType type,
                              int64_t bits) {
  if (type.isFloat())
    return formatAs(printed.format, toDouble(type, bits));
  if (printed.kind == PrintedValue::Kind::Unsigned || type.width == 1)
    return formatAs<unsigned long long>(printed.format, type.asUnsigned(bits));
  return formatAs<long long>(printed.format, bits);
}

const Instruction *handlers::print(const Instruction &op, Lane *frame,
                                   Executor &executor) {
  if (op.a != kNoSlot && isPoison(frame[op.a].taint))
    return executor.failTainted(op.site, "an operand", frame[op.a].taint);
  if (executor.print) {
    PrintFormat format = *PrintFormat::parse(op.text);
    executor.print(op.a == kNoSlot ? formatAs(format.end + "%s", "")
                                   : formatLane(format.values[op.immediate],
                                                op.type, frame[op.a].bits));
  }
  return &op + 1;
}

} // namespace multiramp::interp
