// Hooks that accept C++ which nvcc and GCC accept, and from which Clang would not recover.
#include "hooks.h"

#include <clang/Sema/DeclSpec.h>

using namespace clang;

namespace hipcheck {
namespace {

const FunctionTemplateDecl* findInPrimaryTemplate(const Type* owner, DeclarationName name) {
  auto* type = owner ? dyn_cast<TemplateSpecializationType>(owner->getCanonicalTypeInternal()) : nullptr;
  auto* primary = type ? dyn_cast_or_null<ClassTemplateDecl>(type->getTemplateName().getAsTemplateDecl()) : nullptr;
  const CXXRecordDecl* record = primary ? primary->getTemplatedDecl()->getDefinition() : nullptr;
  return record ? record->lookup(name).find_first<FunctionTemplateDecl>() : nullptr;
}

bool isVoidPointer(const Expr* operand) {
  return !operand->isTypeDependent() && operand->getType()->isVoidPointerType();
}

ExprResult castTo(Sema& sema, QualType type, Expr* operand) {
  SourceLocation location = operand->getBeginLoc();
  return sema.BuildCStyleCastExpr(location, sema.Context.getTrivialTypeSourceInfo(type, location), location, operand);
}

// Clang evaluates the object in `this->constant`, although a static member does not depend on it.
void dropObjectsOfStaticMembers(Sema& sema, Stmt* node) {
  if (auto* access = dyn_cast<MemberExpr>(node); access && isa<VarDecl, EnumConstantDecl>(access->getMemberDecl()))
    if (isa<CXXThisExpr, DeclRefExpr>(access->getBase()->IgnoreParenImpCasts()))
      access->setBase(sema.ActOnIntegerConstant(access->getBeginLoc(), 0).get());
  for (Stmt* child : node->children())
    if (child) dropObjectsOfStaticMembers(sema, child);
}

} // namespace

// `A<T>::f<1>()` and `a.f<1>()` need no `template` if the primary template of `A` has a member template `f`.
HOOK(
    TemplateNameKind, TemplateName, Sema::isTemplateName,
    "_ZN5clang4Sema14isTemplateNameEPNS_5ScopeERNS_12CXXScopeSpecEbRKNS_13UnqualifiedIdENS_9OpaquePtrINS_8QualTypeEEEbRNS8_INS_12TemplateNameEEERbb",
    Sema& sema, Scope* scope, CXXScopeSpec& qualifier, bool hasKeyword, const UnqualifiedId& name, ParsedType object,
    bool isEntering, Sema::TemplateTy& result, bool& isUnknownMember, bool isTentative) {
  TemplateNameKind kind = originalTemplateName(sema, scope, qualifier, hasKeyword, name, object, isEntering, result,
                                               isUnknownMember, isTentative);
  if (kind != TNK_Non_template || !isUnknownMember || !Hooks::active->likeNvcc || hasKeyword || isEntering) return kind;
  NestedNameSpecifier written = qualifier.getScopeRep();
  const Type* owner = written.getKind() == NestedNameSpecifier::Kind::Type
                          ? written.getAsType()
                          : Sema::GetTypeFromParser(object).getTypePtrOrNull();
  const FunctionTemplateDecl* member = findInPrimaryTemplate(owner, sema.GetNameFromUnqualifiedId(name).getName());
  if (!member) return kind;
  Hooks::active->waivers.push_back({"missing_template", name.getBeginLoc(), nullptr, member});
  isUnknownMember = false;
  return sema.ActOnTemplateName(scope, qualifier, {}, name, object, isEntering, result);
}

// The constants in `int a[n] = {0}` refer to nothing, so they are left out.
HOOK(void, Initialization, Sema::AddInitializerToDecl, "_ZN5clang4Sema20AddInitializerToDeclEPNS_4DeclEPNS_4ExprEb",
     Sema& sema, Decl* declaration, Expr* initializer, bool isDirect) {
  auto* variable = dyn_cast_or_null<VarDecl>(declaration);
  auto* list = dyn_cast_or_null<InitListExpr>(initializer);
  auto isConstant = [&](const Expr* each) { return !each->isValueDependent() && each->isEvaluatable(sema.Context); };
  if (!list || !variable || !Hooks::active->likeNvcc || !variable->getType()->isVariableArrayType() ||
      !llvm::all_of(list->inits(), isConstant))
    return originalInitialization(sema, declaration, initializer, isDirect);
  Hooks::active->waivers.push_back({"initialized_variable_length_array", variable->getLocation(), nullptr, variable});
  sema.ActOnUninitializedDecl(variable);
}

// A pointer to `void` counts in bytes.
HOOK(ExprResult, Arithmetic, Sema::ActOnBinOp,
     "_ZN5clang4Sema10ActOnBinOpEPNS_5ScopeENS_14SourceLocationENS_3tok9TokenKindEPNS_4ExprES7_", Sema& sema,
     Scope* scope, SourceLocation location, tok::TokenKind token, Expr* left, Expr* right) {
  bool assigns = token == tok::plusequal || token == tok::minusequal;
  if (!Hooks::active->likeNvcc || !(assigns || token == tok::plus || token == tok::minus) || !isVoidPointer(left) ||
      right->getType()->isRecordType())
    return originalArithmetic(sema, scope, location, token, left, right);
  Hooks::active->waivers.push_back({"void_pointer_arithmetic", location, nullptr, nullptr});
  QualType bytes = sema.Context.getPointerType(sema.Context.CharTy);
  ExprResult first = castTo(sema, assigns ? sema.Context.getLValueReferenceType(bytes) : bytes, left);
  ExprResult second = isVoidPointer(right) ? castTo(sema, bytes, right) : right;
  if (!first.isUsable() || !second.isUsable()) return ExprError();
  ExprResult result = originalArithmetic(sema, scope, location, token, first.get(), second.get());
  return result.isUsable() && !assigns && !isVoidPointer(right) ? castTo(sema, left->getType(), result.get()) : result;
}

HOOK(Sema::ConditionResult, Condition, Sema::ActOnCondition,
     "_ZN5clang4Sema14ActOnConditionEPNS_5ScopeENS_14SourceLocationEPNS_4ExprENS0_13ConditionKindEb", Sema& sema,
     Scope* scope, SourceLocation location, Expr* condition, Sema::ConditionKind kind, bool mayBeMissing) {
  if (Hooks::active->likeNvcc && kind == Sema::ConditionKind::ConstexprIf && condition &&
      !condition->isInstantiationDependent())
    dropObjectsOfStaticMembers(sema, condition);
  return originalCondition(sema, scope, location, condition, kind, mayBeMissing);
}

// Whether a template can be evaluated as a constant matters only where that is asked of it.
HOOK(bool, Constexpr, Sema::CheckConstexprFunctionDefinition,
     "_ZN5clang4Sema32CheckConstexprFunctionDefinitionEPKNS_12FunctionDeclENS0_18CheckConstexprKindE", Sema& sema,
     const FunctionDecl* function, Sema::CheckConstexprKind kind) {
  bool isExcused = Hooks::active->likeNvcc && kind == Sema::CheckConstexprKind::Diagnose && function->isTemplated();
  return isExcused || originalConstexpr(sema, function, kind);
}

} // namespace hipcheck
