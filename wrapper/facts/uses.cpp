#include "uses.h"

#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace hipcheck {

// Notes a use of the variable that `part` is a part of, and finds the uses inside `part`.
void UseFinder::note(const Expr* part, StringRef kind, SourceLocation location) {
  auto add = [&](const ValueDecl* variable, bool isOfThisPointer) {
    uses[variable].push_back({kind, location, isOfThisPointer, constexprDepth > 0});
  };
  part = part->IgnoreParens();
  if (auto* access = dyn_cast<MemberExpr>(part); access && isa<FieldDecl>(access->getMemberDecl())) {
    if (isa<CXXThisExpr>(access->getBase()->IgnoreParenImpCasts())) return add(nullptr, false);
    if (!access->isArrow()) return note(access->getBase(), kind, location);
  }
  if (auto* element = dyn_cast<ArraySubscriptExpr>(part))
    if (const Expr* array = element->getBase()->IgnoreParenImpCasts(); array->getType()->isArrayType()) {
      find(element->getIdx(), false);
      return note(array, kind, location);
    }
  if (auto* name = dyn_cast<DeclRefExpr>(part)) return add(name->getDecl(), false);
  if (isa<CXXThisExpr>(part)) return add(nullptr, true);
  for (const Stmt* child : part->children()) find(child, false);
}

void UseFinder::find(const Stmt* node, bool isDiscarded) {
  auto* value = dyn_cast_or_null<Expr>(node);
  if (!value) return findInStatement(node);
  value = value->IgnoreParens();
  // As in a generic lambda's parenthesized initializer.
  if (value->getType().isNull()) return note(value, "other", {});
  auto* cast = dyn_cast<ImplicitCastExpr>(value);
  auto* binary = dyn_cast<BinaryOperator>(value);
  auto* unary = dyn_cast<UnaryOperator>(value);
  bool isPointer = value->isPRValue() && value->getType()->isPointerType();
  bool isConstant = (isPointer ? value->getType()->getPointeeType() : value->getType()).isConstQualified();
  if (cast && (cast->getCastKind() == CK_LValueToRValue || (cast->getCastKind() == CK_NoOp && isConstant))) {
    note(cast->getSubExpr(), "read", {});
  } else if (isDiscarded && binary && binary->isAssignmentOp()) {
    find(binary->getRHS(), false);
    bool isWhole = binary->getOpcode() == BO_Assign && isa<DeclRefExpr>(binary->getLHS()->IgnoreParens());
    note(binary->getLHS(), isWhole ? "assigned" : "updated", binary->getExprLoc());
  } else if (isDiscarded && unary && unary->isIncrementDecrementOp()) {
    note(unary->getSubExpr(), "updated", unary->getExprLoc());
  } else if (auto* call = dyn_cast<CallExpr>(value); call && isDiscarded) {
    findInDiscardedCall(call);
  } else if (auto* full = dyn_cast<ExprWithCleanups>(value)) {
    find(full->getSubExpr(), isDiscarded);
  } else {
    note(value, isConstant ? "read" : "other", {});
  }
}

void UseFinder::findInDiscardedCall(const CallExpr* call) {
  for (const Stmt* child : call->children()) {
    auto* address = dyn_cast_or_null<UnaryOperator>(child);
    if (address && address->getOpcode() == UO_AddrOf && address->getSubExpr()->getType()->isArithmeticType())
      note(address->getSubExpr(), "address_passed", address->getExprLoc());
    else
      find(child, false);
  }
}

void UseFinder::findInStatement(const Stmt* node) {
  if (!node) return;
  auto* branch = dyn_cast<IfStmt>(node);
  for (const Stmt* child : node->children()) {
    bool isConstexprArm = branch && branch->isConstexpr() && (child == branch->getThen() || child == branch->getElse());
    constexprDepth += isConstexprArm;
    // A condition is never a bare assignment, since it is converted to bool.
    find(child, !isa<ReturnStmt, DeclStmt>(node));
    constexprDepth -= isConstexprArm;
  }
}

} // namespace hipcheck
