// Clang evaluates `constexpr int tile = tile_size(type, arch);` afresh in each instantiation. A call with the same
// integers gives the same integer, so it is evaluated once.
#include "hooks.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <map>

using namespace clang;

namespace hipcheck {
namespace {

std::optional<APValue> integerOf(const Expr* expression, const ASTContext& context) {
  if (!expression->isPRValue() || expression->isValueDependent() ||
      !expression->getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  SmallVector<PartialDiagnosticAt> objections;
  Expr::EvalResult result;
  result.Diag = &objections;
  bool isConstant = expression->EvaluateAsConstantExpr(result, context) && objections.empty() && result.Val.isInt();
  return isConstant ? std::optional(result.Val) : std::nullopt;
}

std::optional<APValue> resultOf(const CallExpr* call, const ASTContext& context) {
  static std::map<std::pair<const Decl*, SmallVector<int64_t, 4>>, APValue> known;
  const FunctionDecl* callee = call->getDirectCallee();
  bool isNamed = isa<DeclRefExpr>(call->getCallee()->IgnoreImpCasts());
  if (!callee || !isNamed || !callee->isConstexpr() || callee->getBuiltinID() || callee->isVariadic())
    return std::nullopt;
  SmallVector<int64_t, 4> arguments;
  for (const Expr* argument : call->arguments()) {
    std::optional<APValue> value = integerOf(argument, context);
    if (!value || !value->getInt().isRepresentableByInt64()) return std::nullopt;
    arguments.push_back(value->getInt().getExtValue());
  }
  if (auto earlier = known.find({callee, arguments}); earlier != known.end()) return earlier->second;
  std::optional<APValue> result = integerOf(call, context);
  if (result) known[{callee, arguments}] = *result;
  return result;
}

using Replaced = SmallVector<std::pair<Stmt**, Stmt*>, 4>;

// Only through what is always evaluated.
void foldCalls(Stmt*& node, const ASTContext& context, Replaced& replaced) {
  auto* call = dyn_cast<CallExpr>(node);
  if (std::optional<APValue> result = call ? resultOf(call, context) : std::nullopt) {
    replaced.emplace_back(&node, std::exchange(node, ConstantExpr::Create(context, call, *result)));
  } else if (auto* binary = dyn_cast<BinaryOperator>(node);
             binary ? !binary->isLogicalOp() : isa<CastExpr, ParenExpr>(node)) {
    for (Stmt*& child : node->children()) foldCalls(child, context, replaced);
  }
}

} // namespace

HOOK(
    bool, Initialization, VarDecl::checkForConstantInitialization,
    "_ZNK5clang7VarDecl30checkForConstantInitializationERN4llvm15SmallVectorImplISt4pairINS_14SourceLocationENS_17PartialDiagnosticEEEE",
    const VarDecl& variable, SmallVectorImpl<PartialDiagnosticAt>& notes) {
  Replaced replaced;
  if (Hooks::active->lazy && variable.isLocalVarDecl() && variable.isConstexpr() &&
      variable.getType()->isIntegralOrEnumerationType()) {
    // This moves the initializer, so it has to come first.
    variable.ensureEvaluatedStmt();
    foldCalls(*const_cast<VarDecl&>(variable).getInitAddress(), variable.getASTContext(), replaced);
  }
  bool isConstant = originalInitialization(variable, notes);
  for (auto [place, call] : replaced) *place = call;
  return isConstant;
}

} // namespace hipcheck
