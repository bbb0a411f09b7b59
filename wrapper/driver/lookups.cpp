// Hooks that only listen: they tell `Names` what Sema looks for and what it finds.
#include "hooks.h"
#include "names.h"

using namespace clang;

namespace hipcheck {
namespace {

Names* listener() { return Hooks::active->names; }

} // namespace

HOOK(bool, Unqualified, Sema::LookupName, "_ZN5clang4Sema10LookupNameERNS_12LookupResultEPNS_5ScopeEbb", Sema& sema,
     LookupResult& result, Scope* scope, bool createsBuiltins, bool isC) {
  bool isFound = originalUnqualified(sema, result, scope, createsBuiltins, isC);
  if (listener()) listener()->noteLookup(result, scope, nullptr);
  return isFound;
}

HOOK(bool, Qualified, Sema::LookupQualifiedName,
     "_ZN5clang4Sema19LookupQualifiedNameERNS_12LookupResultEPNS_11DeclContextEb", Sema& sema, LookupResult& result,
     DeclContext* qualifier, bool isPartOfUnqualified) {
  bool isFound = originalQualified(sema, result, qualifier, isPartOfUnqualified);
  if (listener()) listener()->noteLookup(result, nullptr, qualifier);
  return isFound;
}

HOOK(bool, Specified, Sema::LookupQualifiedName,
     "_ZN5clang4Sema19LookupQualifiedNameERNS_12LookupResultEPNS_11DeclContextERNS_12CXXScopeSpecE", Sema& sema,
     LookupResult& result, DeclContext* qualifier, CXXScopeSpec& specifier) {
  bool isFound = originalSpecified(sema, result, qualifier, specifier);
  if (listener()) listener()->noteLookup(result, nullptr, qualifier);
  return isFound;
}

HOOK(bool, Parsed, Sema::LookupParsedName,
     "_ZN5clang4Sema16LookupParsedNameERNS_12LookupResultEPNS_5ScopeEPNS_12CXXScopeSpecENS_8QualTypeEbb", Sema& sema,
     LookupResult& result, Scope* scope, CXXScopeSpec* specifier, QualType object, bool createsBuiltins,
     bool isEntering) {
  bool isFound = originalParsed(sema, result, scope, specifier, object, createsBuiltins, isEntering);
  if (!listener() || !object.isNull()) return isFound;
  if (!specifier || specifier->isEmpty())
    listener()->noteLookup(result, scope, nullptr);
  else if (DeclContext* qualifier = specifier->isValid() ? sema.computeDeclContext(*specifier, isEntering) : nullptr)
    listener()->noteLookup(result, nullptr, qualifier);
  return isFound;
}

HOOK(
    void, ByArguments, Sema::ArgumentDependentLookup,
    "_ZN5clang4Sema23ArgumentDependentLookupENS_15DeclarationNameENS_14SourceLocationEN4llvm8ArrayRefIPNS_4ExprEEERNS_9ADLResultE",
    Sema& sema, DeclarationName name, SourceLocation location, ArrayRef<Expr*> arguments, ADLResult& result) {
  originalByArguments(sema, name, location, arguments, result);
  if (listener()) listener()->noteArgumentLookup(name, location, arguments);
}

HOOK(
    bool, Use, Sema::DiagnoseUseOfDecl,
    "_ZN5clang4Sema17DiagnoseUseOfDeclEPNS_9NamedDeclEN4llvm8ArrayRefINS_14SourceLocationEEEPKNS_17ObjCInterfaceDeclEbbPS7_b",
    Sema& sema, NamedDecl* declaration, ArrayRef<SourceLocation> locations, const ObjCInterfaceDecl* unknownClass,
    bool isProperty, bool skipsAvailability, ObjCInterfaceDecl* receiver, bool skipsRequires) {
  if (listener()) listener()->noteChosen(declaration);
  return originalUse(sema, declaration, locations, unknownClass, isProperty, skipsAvailability, receiver,
                     skipsRequires);
}

// Sema has three ways in to one test, and calls from one to another pass no hook.
#define COMPLETENESS_HOOK(name, method, mangled, Diagnoser, isRequired)                                                \
  HOOK(bool, name, method, mangled, Sema& sema, SourceLocation location, QualType type, Sema::CompleteTypeKind kind,   \
       Diagnoser diagnoser) {                                                                                          \
    bool isIncomplete = original##name(sema, location, type, kind, diagnoser);                                         \
    if (listener()) listener()->noteCompletenessTest(type, isRequired);                                                \
    return isIncomplete;                                                                                               \
  }

COMPLETENESS_HOOK(
    CompleteOrSilent, Sema::RequireCompleteTypeImpl,
    "_ZN5clang4Sema23RequireCompleteTypeImplENS_14SourceLocationENS_8QualTypeENS0_16CompleteTypeKindEPNS0_13TypeDiagnoserE",
    Sema::TypeDiagnoser*, diagnoser != nullptr)
COMPLETENESS_HOOK(
    CompleteOrDiagnosed, Sema::RequireCompleteType,
    "_ZN5clang4Sema19RequireCompleteTypeENS_14SourceLocationENS_8QualTypeENS0_16CompleteTypeKindERNS0_13TypeDiagnoserE",
    Sema::TypeDiagnoser&, true)
COMPLETENESS_HOOK(CompleteOrError, Sema::RequireCompleteType,
                  "_ZN5clang4Sema19RequireCompleteTypeENS_14SourceLocationENS_8QualTypeENS0_16CompleteTypeKindEj",
                  unsigned, true)

} // namespace hipcheck
