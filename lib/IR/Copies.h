// One outlined function may stand for several equal loop nests: its copies.
// What users see of it, remarks and failed checks, still names the right one.

#ifndef MULTIRAMP_LIB_IR_COPIES_H
#define MULTIRAMP_LIB_IR_COPIES_H

#include "multiramp/IR/LaunchOps.h"

namespace multiramp {

/// On a function whose checks have different messages in its copies. It has a
/// row for each such message: its text in each copy, and first that of the
/// check itself. The function's first parameter is then the number of the copy.
inline constexpr llvm::StringLiteral copyMessagesAttrName = "mr.copy_messages";

mlir::LogicalResult verifyCopyMessages(mlir::Operation *op);

/// The row of `check`, or null if its message is the same in all copies.
mlir::ArrayAttr findMessagesOfCopies(CheckOp check);
/// `check` must have a row.
mlir::Value getCopyNumber(CheckOp check);

/// The location of an op that lies at `places` in the copies. Whoever does not
/// ask for the copies sees the first.
mlir::Location locateCopies(llvm::ArrayRef<mlir::Attribute> places);
/// The number of copies that `loc` stands for; 1 for an ordinary location.
size_t countCopies(mlir::Location loc);
/// `loc` itself if it is an ordinary location.
mlir::Location getCopyLocation(mlir::Location loc, size_t copy);

/// "LINE:COLUMN" for the text of a remark, or "" if it is unknown. The
/// positions of copies are joined by `|`.
std::string formatPosition(mlir::Location loc);
/// Replaces each list of positions in `text` by that of one copy.
std::string pickPositions(llvm::StringRef text, size_t copy);

} // namespace multiramp

#endif // MULTIRAMP_LIB_IR_COPIES_H
