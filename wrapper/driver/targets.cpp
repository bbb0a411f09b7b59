#include "hooks.h"

#include "../facts/identity.h"

#include <clang/Sema/Lookup.h>
#include <clang/Sema/SemaCUDA.h>

using namespace clang;

// Declares the hook for a method of `SemaCUDA`, and the original. `build.rs` reads the mangled names from here.
#define HOOK(Result, name, mangled, ...)                                                                               \
  Result original##name(SemaCUDA& cuda, __VA_ARGS__) asm("__real_" mangled);                                           \
  Result hook##name(SemaCUDA& cuda, __VA_ARGS__) asm("__wrap_" mangled);                                               \
  Result hook##name(SemaCUDA& cuda, __VA_ARGS__)

namespace hipcheck {
namespace {

// A worker parses one pass at a time.
Hooks* active = nullptr;

Hooks::Pair pairOf(const FunctionDecl* caller, const FunctionDecl* callee) {
  return {caller->getLocation().getRawEncoding(), callee->getLocation().getRawEncoding()};
}

template <class Attribute> bool share(FunctionDecl* first, FunctionDecl* second) {
  auto* attribute = hasWritten<Attribute>(first)    ? first->getAttr<Attribute>()
                    : hasWritten<Attribute>(second) ? second->getAttr<Attribute>()
                                                    : nullptr;
  bool differed = attribute && !(first->hasAttr<Attribute>() && second->hasAttr<Attribute>());
  for (FunctionDecl* function : {first, second})
    if (attribute && !function->hasAttr<Attribute>()) function->addAttr(attribute->clone(function->getASTContext()));
  return differed;
}

bool hasTarget(const FunctionDecl* function) {
  return hasWritten<CUDAHostAttr>(function) || hasWritten<CUDADeviceAttr>(function) ||
         hasWritten<CUDAGlobalAttr>(function);
}

bool isHostDevice(const FunctionDecl* function) {
  return hasWritten<CUDAHostAttr>(function) && hasWritten<CUDADeviceAttr>(function);
}

void mergeTargets(Sema& sema, FunctionDecl* fresh, FunctionDecl* earlier) {
  if (!hasTarget(fresh) && !hasTarget(earlier)) return;
  if (sema.getSourceManager().isInSystemHeader(earlier->getLocation())) return;
  bool cannotOverload = isHostDevice(fresh) || isHostDevice(earlier) || fresh->hasAttr<CUDAGlobalAttr>() ||
                        earlier->hasAttr<CUDAGlobalAttr>();
  bool onlyOneHasTarget = hasTarget(fresh) != hasTarget(earlier);
  if (!cannotOverload && !(active->mergeTargets && onlyOneHasTarget && !earlier->isDefined())) return;
  if (sema.IsOverload(fresh, earlier, /*UseMemberUsingDeclRules=*/false, /*ConsiderCudaAttrs=*/false)) return;
  bool differed = share<CUDAHostAttr>(fresh, earlier);
  differed |= share<CUDADeviceAttr>(fresh, earlier);
  differed |= share<CUDAGlobalAttr>(fresh, earlier);
  if (differed) active->waivers.push_back({"redeclared_target", fresh->getLocation(), nullptr, earlier});
}

} // namespace

Hooks::Hooks(const hc_job& job) : mergeTargets(job.merge_targets) {
  for (hc_refusal refusal : ArrayRef(job.relaxed, job.relaxed_count)) {
    relaxed.insert({refusal.caller, refusal.callee});
    relaxedCallers.insert(refusal.caller);
  }
  active = this;
}

Hooks::~Hooks() { active = nullptr; }

void Hooks::blame(const FunctionDecl* function) { blamed.insert_range(recentlyRefused.lookup(function)); }

HOOK(SemaCUDA::CUDAFunctionPreference, Preference, "_ZN5clang8SemaCUDA18IdentifyPreferenceEPKNS_12FunctionDeclES3_",
     const FunctionDecl* caller, const FunctionDecl* callee) {
  SemaCUDA::CUDAFunctionPreference preference = originalPreference(cuda, caller, callee);
  if (!caller || (preference != SemaCUDA::CFP_Never && active->relaxed.empty()) || cuda.SemaRef.isSFINAEContext())
    return preference;
  Hooks::Pair pair = pairOf(caller, callee);
  // Only a same-side candidate makes Sema drop the wrong-side ones.
  if (preference == SemaCUDA::CFP_Native && active->relaxedCallers.count(pair.first)) return SemaCUDA::CFP_SameSide;
  if (preference != SemaCUDA::CFP_Never) return preference;
  if (active->relaxed.count(pair)) return SemaCUDA::CFP_WrongSide;
  active->recentlyRefused[caller].push_back(pair);
  return preference;
}

HOOK(bool, Call, "_ZN5clang8SemaCUDA9CheckCallENS_14SourceLocationEPNS_12FunctionDeclE", SourceLocation location,
     FunctionDecl* callee) {
  Sema& sema = cuda.SemaRef;
  const FunctionDecl* caller = sema.getCurFunctionDecl(/*AllowLambda=*/true);
  if (!caller) return true;
  active->recentlyRefused.erase(caller);
  if (active->relaxed.count(pairOf(caller, callee)))
    active->waivers.push_back(
        {sema.isUnevaluatedContext() ? "unevaluated_call" : "evaluated_call", location, caller, callee});
  return true;
}

HOOK(void, Declaration, "_ZN5clang8SemaCUDA23maybeAddHostDeviceAttrsEPNS_12FunctionDeclERKNS_12LookupResultE",
     FunctionDecl* function, const LookupResult& previous) {
  for (NamedDecl* found : previous)
    if (FunctionDecl* earlier = found->getAsFunction(); earlier && !isa<UsingShadowDecl>(found))
      if (earlier->getDeclContext()->getRedeclContext()->Equals(function->getDeclContext()->getRedeclContext()))
        mergeTargets(cuda.SemaRef, function, earlier);
  originalDeclaration(cuda, function, previous);
}

// Sema leaves implied attributes out only to match a specialization or an explicit instantiation with its template.
HOOK(CUDAFunctionTarget, Target, "_ZN5clang8SemaCUDA14IdentifyTargetEPKNS_12FunctionDeclEb",
     const FunctionDecl* function, bool writtenOnly) {
  bool matchesAnyTarget = writtenOnly && active->mergeTargets && !isa<CXXDestructorDecl>(function) &&
                          !cuda.SemaRef.getSourceManager().isInSystemHeader(function->getLocation());
  CUDAFunctionTarget target = originalTarget(cuda, function, writtenOnly);
  return matchesAnyTarget && target != CUDAFunctionTarget::Global ? CUDAFunctionTarget::Host : target;
}

HOOK(void, Initializer, "_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE", VarDecl* variable) {
  bool wasInvalid = variable->isInvalidDecl();
  originalInitializer(cuda, variable);
  variable->setInvalidDecl(wasInvalid);
}

HOOK(ExprResult, Launch,
     "_ZN5clang8SemaCUDA19ActOnExecConfigExprEPNS_5ScopeENS_14SourceLocationEN4llvm15MutableArrayRefIPNS_4ExprEEES3_",
     Scope* scope, SourceLocation open, MultiExprArg configuration, SourceLocation close) {
  Sema& sema = cuda.SemaRef;
  const LangOptions& language = sema.getLangOpts();
  FunctionDecl* configure = sema.Context.getcudaConfigureCallDecl();
  if (!configure || (language.GPURelocatableDeviceCode && !language.HIP && sema.Context.getcudaLaunchDeviceDecl()))
    return originalLaunch(cuda, scope, open, configuration, close);
  // Every launch is taken for the host's kind, wherever it stands.
  Expr* callee = sema.BuildDeclRefExpr(configure, configure->getType(), VK_LValue, open);
  return sema.BuildCallExpr(scope, callee, open, configuration, close, nullptr, /*IsExecConfig=*/true);
}

} // namespace hipcheck
