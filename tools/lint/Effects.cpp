#include "tools/lint/Effects.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;
using namespace multiramp::lint;

using Names = ArrayRef<StringRef>;

/// Only the library sees the definition of `Recorder`, which is behind our own
/// Builder. So programs that use the Builder may write formulas freely.
static constexpr StringRef kBuilders[] = {"OpBuilder", "IRBuilderBase",
                                          "Recorder"};
static constexpr StringRef kEngines[] = {"mersenne_twister_engine",
                                         "linear_congruential_engine"};
/// What a function that builds IR returns, alone or inside another type.
static constexpr StringRef kHandles[] = {"Value", "OpFoldResult", "Operation",
                                         "Block"};
/// LLVM's style passes these by mutable reference even to read them.
static constexpr StringRef kRarelyModified[] = {
    "Block",  "Function",  "IRBuilderBase", "LLVMContext", "MLIRContext",
    "Module", "OpBuilder", "Operation",     "Region"};
/// The members of library containers that modify one and yield a value.
static constexpr StringRef kMutators[] = {
    "consume_front", "emplace",      "emplace_back", "erase",
    "insert",        "pop_back_val", "release",      "try_emplace"};

void SideEffects::add(const SideEffects &other) {
  buildsIR |= other.buildsIR;
  drawsRandom |= other.drawsRandom;
  modified.insert_range(other.modified);
}

static bool isFromLibrary(const Decl *decl) {
  return decl->getASTContext().getSourceManager().isInSystemHeader(
      decl->getLocation());
}

static StringRef nameOf(const NamedDecl *decl) {
  return decl->getIdentifier() ? decl->getName() : "";
}

/// Whether `type` is one of the classes in `names`, derives from one, or holds
/// or points to one.
static bool reaches(QualType type, Names names, unsigned depth = 5) {
  if (QualType pointee = type->getPointeeType(); !pointee.isNull())
    return reaches(pointee, names, depth);
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || depth == 0)
    return false;
  if (llvm::is_contained(names, nameOf(record)))
    return true;
  auto inner = [&](QualType part) { return reaches(part, names, depth - 1); };
  if (llvm::any_of(record->bases(),
                   [&](auto &base) { return inner(base.getType()); }))
    return true;
  if (!isFromLibrary(record))
    return llvm::any_of(record->fields(),
                        [&](auto *field) { return inner(field->getType()); });
  // A library's container holds its template arguments.
  auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
  return instance &&
         llvm::any_of(instance->getTemplateArgs().asArray(), [&](auto &given) {
           return given.getKind() == TemplateArgument::Type &&
                  inner(given.getAsType());
         });
}

static bool isOp(QualType type) { return reaches(type, {"OpState"}); }

/// Records a change to the variable, or member of `*this`, that holds `place`.
static void addModified(SideEffects &effects, const Expr *place) {
  place = place->IgnoreParenImpCasts();
  if (auto *name = dyn_cast<DeclRefExpr>(place))
    effects.modified.insert(name->getDecl());
  else if (isa<CXXThisExpr>(place))
    effects.modified.insert(nullptr);
  else if (auto *unary = dyn_cast<UnaryOperator>(place))
    addModified(effects, unary->getSubExpr());
  else if (auto *element = dyn_cast<ArraySubscriptExpr>(place))
    addModified(effects, element->getBase());
  else if (auto *access = dyn_cast<CXXOperatorCallExpr>(place))
    addModified(effects, access->getArg(0));
  else if (auto *member = dyn_cast<MemberExpr>(place)) {
    if (isa<CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()))
      effects.modified.insert(member->getMemberDecl());
    else
      addModified(effects, member->getBase());
  }
}

static bool isMutableReference(QualType type) {
  return type->isLValueReferenceType() &&
         !type->getPointeeType().isConstQualified();
}

static bool isMutatingMethod(const CXXMethodDecl *method) {
  if (!method || method->isConst() || method->isStatic())
    return false;
  OverloadedOperatorKind kind = method->getOverloadedOperator();
  return !isFromLibrary(method) ||
         llvm::is_contained(kMutators, nameOf(method)) ||
         CXXOperatorCallExpr::isAssignmentOp(kind) || kind == OO_PlusPlus ||
         kind == OO_MinusMinus;
}

/// The effects on builders and engines that the signature of `callee` suggests.
static SideEffects guessEffects(const FunctionDecl *callee, const Expr *object,
                                ArrayRef<const Expr *> arguments) {
  auto isGiven = [&](Names names) {
    return (object && reaches(object->getType(), names)) ||
           llvm::any_of(arguments, [&](const Expr *argument) {
             return reaches(argument->getType(), names);
           });
  };
  QualType result = callee->getReturnType();
  bool isLibrary = isFromLibrary(callee);
  StringRef name = nameOf(callee);
  // A reference is what an accessor returns.
  if (result->isReferenceType() || isa<CXXConstructorDecl>(callee))
    return {};

  SideEffects effects;
  if (isLibrary && object && callee->getOverloadedOperator() != OO_Call)
    effects.buildsIR =
        isGiven(kBuilders) &&
        (name.starts_with("clone") || name.starts_with_insensitive("create"));
  else if (result->isVoidType() || reaches(result, kHandles) || isOp(result))
    effects.buildsIR =
        isGiven(kBuilders) ||
        (object && reaches(object->getType(), {"function", "function_ref"}));

  auto *method = dyn_cast<CXXMethodDecl>(callee);
  effects.drawsRandom = isGiven(kEngines) &&
                        (isLibrary ? callee->getOverloadedOperator() == OO_Call
                                   : !method || !method->isConst());
  return effects;
}

void SideEffectAnalysis::addCall(SideEffects &effects,
                                 const FunctionDecl *callee, const Expr *object,
                                 ArrayRef<const Expr *> arguments) {
  // A callee that is given a lambda is taken to call it, unless it hands it on.
  if (!isa<CXXConstructorDecl>(callee) &&
      !callee->getReturnType()->isReferenceType())
    for (const Expr *argument : arguments)
      if (auto *closure = argument->getType()->getAsCXXRecordDecl();
          closure && closure->isLambda())
        effects.add(ofBody(closure->getLambdaCallOperator()));

  auto *method = dyn_cast<CXXMethodDecl>(callee);
  bool isLibrary = isFromLibrary(callee);
  const FunctionDecl *definition = nullptr;
  if (isLibrary || (method && method->isVirtual()) ||
      !callee->hasBody(definition)) {
    effects.add(guessEffects(callee, object, arguments));
    if (object && isMutatingMethod(method) &&
        (isLibrary || !callee->getReturnType()->isReferenceType()))
      addModified(effects, object);
    for (auto [parameter, argument] :
         llvm::zip(callee->parameters(), arguments))
      if (!isLibrary && isMutableReference(parameter->getType()) &&
          !reaches(parameter->getType(), kRarelyModified, /*depth=*/2))
        addModified(effects, argument);
    return;
  }

  SideEffects inside = ofBody(definition);
  effects.buildsIR |= inside.buildsIR;
  effects.drawsRandom |= inside.drawsRandom;
  bool isLambda = method && method->getParent()->isLambda();
  for (const ValueDecl *changed : inside.modified) {
    auto *parameter = dyn_cast_if_present<ParmVarDecl>(changed);
    if (parameter && parameter->getDeclContext() == definition) {
      if (parameter->getFunctionScopeIndex() < arguments.size())
        addModified(effects, arguments[parameter->getFunctionScopeIndex()]);
    } else if (isLambda || isa_and_present<VarDecl>(changed) ||
               (object && isa<CXXThisExpr>(object->IgnoreParenImpCasts()))) {
      effects.modified.insert(changed);
    } else if (object) {
      addModified(effects, object);
    }
  }
}

SideEffects SideEffectAnalysis::ofBody(const FunctionDecl *function) {
  // The empty entry ends a recursion.
  if (auto [known, isNew] = bodies.try_emplace(function); !isNew)
    return known->second;
  SideEffects effects = of(function->getBody());
  effects.modified.remove_if([&](const ValueDecl *changed) {
    if (!changed || changed->getDeclContext() != function)
      return false;
    if (isa<ParmVarDecl>(changed))
      return !changed->getType()->isLValueReferenceType() &&
             !changed->getType()->isPointerType();
    return true;
  });
  return bodies[function] = effects;
}

SideEffects SideEffectAnalysis::of(const Stmt *statement) {
  SideEffects effects;
  if (!statement || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(statement))
    return effects;
  for (const Stmt *child : statement->children())
    effects.add(of(child));

  if (auto *unary = dyn_cast<UnaryOperator>(statement)) {
    if (unary->isIncrementDecrementOp())
      addModified(effects, unary->getSubExpr());
  } else if (auto *binary = dyn_cast<BinaryOperator>(statement)) {
    if (binary->isAssignmentOp())
      addModified(effects, binary->getLHS());
  } else if (auto *construct = dyn_cast<CXXConstructExpr>(statement)) {
    addCall(effects, construct->getConstructor(), nullptr,
            {construct->getArgs(), construct->getNumArgs()});
  } else if (auto *call = dyn_cast<CallExpr>(statement);
             call && call->getDirectCallee()) {
    const FunctionDecl *callee = call->getDirectCallee();
    ArrayRef<const Expr *> arguments(call->getArgs(), call->getNumArgs());
    const Expr *object = nullptr;
    if (auto *member = dyn_cast<CXXMemberCallExpr>(call))
      object = member->getImplicitObjectArgument();
    else if (isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(callee))
      object = arguments.consume_front();
    addCall(effects, callee, object, arguments);
  }
  return effects;
}
