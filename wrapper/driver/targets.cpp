// Hooks on Sema's checks of targets.
#include "hooks.h"

#include "../facts/identity.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/SemaCUDA.h>

using namespace clang;

namespace hipcheck {
namespace {

Hooks*& active = Hooks::active;

// A global variable stands for its initializer.
const Decl* callerOr(const FunctionDecl* function, const SemaCUDA& cuda) {
  return function ? function : cuda.CurCUDATargetCtx.D;
}

Hooks::Pair pairOf(const Decl* caller, const FunctionDecl* callee) {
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
  if (!cannotOverload && !(active->likeNvcc && onlyOneHasTarget && !earlier->isDefined())) return;
  if (sema.IsOverload(fresh, earlier, /*UseMemberUsingDeclRules=*/false, /*ConsiderCudaAttrs=*/false)) return;
  bool differed = share<CUDAHostAttr>(fresh, earlier);
  differed |= share<CUDADeviceAttr>(fresh, earlier);
  differed |= share<CUDAGlobalAttr>(fresh, earlier);
  if (differed) active->waivers.push_back({"redeclared_target", fresh->getLocation(), nullptr, earlier});
}

} // namespace

Hooks::Hooks(const hc_job& job) : likeNvcc(job.like_nvcc), lazy(job.lazy) {
  for (hc_refusal refusal : ArrayRef(job.relaxed, job.relaxed_count)) {
    relaxed.insert({refusal.caller, refusal.callee});
    relaxedCallers.insert(refusal.caller);
  }
  active = this;
}

Hooks::~Hooks() { active = nullptr; }

void Hooks::blame(Sema& sema) {
  blamed.insert_range(recentlyRefused.lookup(callerOr(sema.getCurFunctionDecl(/*AllowLambda=*/true), sema.CUDA())));
  blamed.insert_range(deleting);
}

HOOK(SemaCUDA::CUDAFunctionPreference, Preference, SemaCUDA::IdentifyPreference,
     "_ZN5clang8SemaCUDA18IdentifyPreferenceEPKNS_12FunctionDeclES3_", SemaCUDA& cuda, const FunctionDecl* function,
     const FunctionDecl* callee) {
  SemaCUDA::CUDAFunctionPreference preference = originalPreference(cuda, function, callee);
  // nvcc resolves a call without regard to targets. Clang's own headers rely on them, except in a substitution.
  if (preference <= SemaCUDA::CFP_WrongSide && active->likeNvcc && !callee->hasAttr<CUDAInvalidTargetAttr>()) {
    if (!cuda.SemaRef.getSourceManager().isInSystemHeader(callee->getLocation())) return SemaCUDA::CFP_HostDevice;
    if (cuda.SemaRef.isSFINAEContext()) return SemaCUDA::CFP_WrongSide;
  }
  const Decl* caller = callerOr(function, cuda);
  if (!caller || (preference != SemaCUDA::CFP_Never && active->relaxed.empty()) || cuda.SemaRef.isSFINAEContext())
    return preference;
  Hooks::Pair pair = pairOf(caller, callee);
  // Only a same-side candidate makes Sema drop the wrong-side ones.
  if (preference == SemaCUDA::CFP_Native && active->relaxedCallers.count(pair.first)) return SemaCUDA::CFP_SameSide;
  if (preference != SemaCUDA::CFP_Never) return preference;
  if (active->relaxed.count(pair)) return SemaCUDA::CFP_WrongSide;
  active->recentlyRefused[caller].push_back(pair);
  if (function && function->isDefaulted() && !function->isImplicit()) active->deleting.insert(pair);
  return preference;
}

HOOK(bool, Call, SemaCUDA::CheckCall, "_ZN5clang8SemaCUDA9CheckCallENS_14SourceLocationEPNS_12FunctionDeclE",
     SemaCUDA& cuda, SourceLocation location, FunctionDecl* callee) {
  Sema& sema = cuda.SemaRef;
  const FunctionDecl* function = sema.getCurFunctionDecl(/*AllowLambda=*/true);
  const Decl* caller = callerOr(function, cuda);
  if (!caller) return true;
  active->recentlyRefused.erase(caller);
  if ((active->likeNvcc || !active->relaxed.empty()) &&
      originalPreference(cuda, function, callee) == SemaCUDA::CFP_Never)
    active->waivers.push_back(
        {sema.isUnevaluatedContext() ? "unevaluated_call" : "evaluated_call", location, function, callee});
  return true;
}

// A member whose parts are each of another side is deleted. Once let in, it is made for whichever side uses it.
HOOK(
    bool, Inference, SemaCUDA::inferTargetForImplicitSpecialMember,
    "_ZN5clang8SemaCUDA35inferTargetForImplicitSpecialMemberEPNS_13CXXRecordDeclENS_20CXXSpecialMemberKindEPNS_13CXXMethodDeclEbb",
    SemaCUDA& cuda, CXXRecordDecl* record, CXXSpecialMemberKind kind, CXXMethodDecl* member, bool fromConstant,
    bool diagnose) {
  if (!originalInference(cuda, record, kind, member, fromConstant, diagnose)) return false;
  if (Hooks::Pair pair = pairOf(member, member); !active->relaxed.count(pair)) {
    active->deleting.insert(pair);
    return true;
  }
  member->dropAttrs<CUDAInvalidTargetAttr, CUDAHostAttr, CUDADeviceAttr>();
  member->addAttr(CUDAHostAttr::CreateImplicit(cuda.getASTContext()));
  member->addAttr(CUDADeviceAttr::CreateImplicit(cuda.getASTContext()));
  return false;
}

HOOK(void, Declaration, SemaCUDA::maybeAddHostDeviceAttrs,
     "_ZN5clang8SemaCUDA23maybeAddHostDeviceAttrsEPNS_12FunctionDeclERKNS_12LookupResultE", SemaCUDA& cuda,
     FunctionDecl* function, const LookupResult& previous) {
  for (NamedDecl* found : previous)
    if (FunctionDecl* earlier = found->getAsFunction(); earlier && !isa<UsingShadowDecl>(found))
      if (earlier->getDeclContext()->getRedeclContext()->Equals(function->getDeclContext()->getRedeclContext()))
        mergeTargets(cuda.SemaRef, function, earlier);
  originalDeclaration(cuda, function, previous);
}

// Sema leaves implied attributes out only to match a specialization or an explicit instantiation with its template.
HOOK(CUDAFunctionTarget, Target, SemaCUDA::IdentifyTarget, "_ZN5clang8SemaCUDA14IdentifyTargetEPKNS_12FunctionDeclEb",
     SemaCUDA& cuda, const FunctionDecl* function, bool writtenOnly) {
  CUDAFunctionTarget target = originalTarget(cuda, function, writtenOnly);
  if (!writtenOnly || !active->likeNvcc || isa<CXXDestructorDecl>(function) || target == CUDAFunctionTarget::Global)
    return target;
  // The file being read decides for both, since the user may specialize a library's template.
  const SourceManager& sources = cuda.SemaRef.getSourceManager();
  const PreprocessorLexer* lexer = cuda.SemaRef.getPreprocessor().getCurrentFileLexer();
  SourceLocation reading = lexer ? sources.getLocForStartOfFile(lexer->getFileID()) : function->getLocation();
  return sources.isInSystemHeader(reading) ? target : CUDAFunctionTarget::Host;
}

HOOK(void, Initializer, SemaCUDA::checkAllowedInitializer, "_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE",
     SemaCUDA& cuda, VarDecl* variable) {
  bool wasInvalid = variable->isInvalidDecl();
  originalInitializer(cuda, variable);
  variable->setInvalidDecl(wasInvalid);
}

// A declaration that Sema took for invalid would vanish, with every statement that uses it.
HOOK(void, TypeSupport, Sema::checkTypeSupport,
     "_ZN5clang4Sema16checkTypeSupportENS_8QualTypeENS_14SourceLocationEPNS_9ValueDeclE", Sema& sema, QualType type,
     SourceLocation location, ValueDecl* declaration) {
  // The device has then been given a type that it does not support.
  if (active->likeNvcc) return;
  bool wasValid = declaration && !declaration->isInvalidDecl();
  originalTypeSupport(sema, type, location, declaration);
  if (wasValid) declaration->setInvalidDecl(false);
}

HOOK(ExprResult, Launch, SemaCUDA::ActOnExecConfigExpr,
     "_ZN5clang8SemaCUDA19ActOnExecConfigExprEPNS_5ScopeENS_14SourceLocationEN4llvm15MutableArrayRefIPNS_4ExprEEES3_",
     SemaCUDA& cuda, Scope* scope, SourceLocation open, MultiExprArg configuration, SourceLocation close) {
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
