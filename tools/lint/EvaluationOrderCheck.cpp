// multiramp-evaluation-order: finds side effects whose order C++ leaves open.
//
// Clang evaluates arguments and operands from left to right, and GCC on x86
// from right to left. If two of them build IR, draw random numbers or modify
// one object, the program depends on the compiler that built it.

#include "tools/lint/Effects.h"

#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"

using namespace clang;
using namespace clang::tidy;
using namespace multiramp::lint;

static bool isSequenced(OverloadedOperatorKind kind) {
  return CXXOperatorCallExpr::isAssignmentOp(kind) ||
         llvm::is_contained({OO_AmpAmp, OO_PipePipe, OO_Comma, OO_LessLess,
                             OO_GreaterGreater, OO_Subscript, OO_ArrowStar},
                            kind);
}

/// The parts of `expression` that may be evaluated in any order.
static SmallVector<const Expr *> findUnorderedParts(const Expr *expression) {
  using Parts = SmallVector<const Expr *>;
  if (auto *binary = dyn_cast<BinaryOperator>(expression))
    return isSequenced(
               BinaryOperator::getOverloadedOperator(binary->getOpcode()))
               ? Parts()
               : Parts{binary->getLHS(), binary->getRHS()};
  if (auto *construct = dyn_cast<CXXConstructExpr>(expression))
    return construct->isListInitialization() ? Parts()
                                             : Parts(construct->arguments());
  if (auto *call = dyn_cast<CXXOperatorCallExpr>(expression)) {
    if (isSequenced(call->getOperator()))
      return {};
    if (call->getOperator() == OO_Call)
      return Parts(llvm::drop_begin(call->arguments()));
  }
  return Parts(cast<CallExpr>(expression)->arguments());
}

/// What both do, or nothing if their order does not matter.
static std::string describeConflict(const SideEffects &a,
                                    const SideEffects &b) {
  if (a.buildsIR && b.buildsIR)
    return "build IR";
  if (a.drawsRandom && b.drawsRandom)
    return "draw random numbers";
  for (const ValueDecl *first : a.modified)
    for (const ValueDecl *second : b.modified) {
      if (first && first == second)
        return "modify '" + first->getNameAsString() + "'";
      if ((!first && (!second || isa<FieldDecl>(second))) ||
          (!second && isa<FieldDecl>(first)))
        return "modify '*this'";
    }
  return "";
}

namespace {

class EvaluationOrderCheck : public ClangTidyCheck {
public:
  using ClangTidyCheck::ClangTidyCheck;

  void registerMatchers(ast_matchers::MatchFinder *finder) override {
    using namespace ast_matchers;
    finder->addMatcher(callExpr().bind("expression"), this);
    finder->addMatcher(cxxConstructExpr().bind("expression"), this);
    finder->addMatcher(binaryOperator().bind("expression"), this);
  }

  void check(const ast_matchers::MatchFinder::MatchResult &match) override {
    SmallVector<const Expr *> parts =
        findUnorderedParts(match.Nodes.getNodeAs<Expr>("expression"));
    if (parts.size() < 2)
      return;
    SideEffects earlier;
    for (const Expr *part : parts) {
      SideEffects effects = analysis.of(part);
      if (std::string both = describeConflict(earlier, effects);
          !both.empty()) {
        diag(part->getBeginLoc(),
             "this and an earlier operand both %0, in an order that depends "
             "on the compiler; compute the earlier one in its own statement")
            << both << part->getSourceRange();
        return;
      }
      earlier.add(effects);
    }
  }

private:
  SideEffectAnalysis analysis;
};

class TidyModule : public ClangTidyModule {
  void addCheckFactories(ClangTidyCheckFactories &factories) override {
    factories.registerCheck<EvaluationOrderCheck>("multiramp-evaluation-order");
  }
};

} // namespace

static const ClangTidyModuleRegistry::Add<TidyModule>
    registration("multiramp", "MultiRamp's own checks");
