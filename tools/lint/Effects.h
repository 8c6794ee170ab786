// An estimate of the side effects of an expression, from one source file.
//
// A callee whose body is in sight is analyzed. Any other is judged by its
// signature: what it may modify, and whether it can reach a builder and returns
// IR. So an effect can be missed, as when a callee makes a builder of its own.

#ifndef MULTIRAMP_TOOLS_LINT_EFFECTS_H
#define MULTIRAMP_TOOLS_LINT_EFFECTS_H

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace multiramp::lint {

struct SideEffects {
  bool buildsIR = false;
  bool drawsRandom = false;
  /// The variables and members of `*this` that change. Null is all of `*this`.
  llvm::SmallPtrSet<const clang::ValueDecl *, 2> modified;

  void add(const SideEffects &other);
};

class SideEffectAnalysis {
public:
  SideEffects of(const clang::Stmt *statement);

private:
  void addCall(SideEffects &effects, const clang::FunctionDecl *callee,
               const clang::Expr *object,
               llvm::ArrayRef<const clang::Expr *> arguments);
  /// Leaves out the function's local variables.
  SideEffects ofBody(const clang::FunctionDecl *function);

  llvm::DenseMap<const clang::FunctionDecl *, SideEffects> bodies;
};

} // namespace multiramp::lint

#endif // MULTIRAMP_TOOLS_LINT_EFFECTS_H
