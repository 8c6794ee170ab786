#ifndef MULTIRAMP_LIB_IR_CHECKMESSAGES_H
#define MULTIRAMP_LIB_IR_CHECKMESSAGES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

#include <string>

namespace multiramp {

/// On an `mr.check` that runs before the call has written anything.
inline constexpr llvm::StringLiteral refusalAttrName = "mr.refusal";
/// On an `mr.check` that was a `cf.assert` or is of an affine divisor, and that
/// `unchecked` may remove.
inline constexpr llvm::StringLiteral assertionAttrName = "mr.assertion";
/// On an access that relies on a check. See `isGuarded`.
inline constexpr llvm::StringLiteral guardedAttrName = "mr.guarded";

inline bool isRefusal(mlir::Operation *check) {
  return check->hasAttr(refusalAttrName);
}

/// `text` as it must stand in the message of an `mr.check`, where a brace
/// starts a placeholder and a zero byte would end a C string.
inline std::string escapeForCheck(llvm::StringRef text) {
  std::string escaped;
  for (char c : text)
    escaped.append(c == '{' ? 2 : 1, c == '\0' ? '?' : c);
  return escaped;
}

/// The start of a message, from which the runtime reads the error's location.
inline std::string locateCheck(mlir::Location loc) {
  auto place = loc->findInstanceOf<mlir::FileLineColRange>();
  if (!place)
    return "<unknown>:0:0: ";
  return escapeForCheck(place.getFilename()) + ":" +
         std::to_string(place.getStartLine()) + ":" +
         std::to_string(place.getStartColumn()) + ": ";
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_CHECKMESSAGES_H
