// Logs each declaration under the keys of the lookups that could find it.
#include "names.h"

#include <clang/Sema/TemplateDeduction.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace hipcheck {
namespace {

// The class, enumeration or class template that a parameter is, points to or refers to.
const NamedDecl* namedTypeOf(QualType type) {
  while (!type->getPointeeType().isNull()) type = type->getPointeeType();
  if (auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsTagDecl()))
    return instance->getSpecializedTemplate();
  if (auto* dependent = dyn_cast<TemplateSpecializationType>(type.getCanonicalType()))
    return dyn_cast_or_null<ClassTemplateDecl>(dependent->getTemplateName().getAsTemplateDecl());
  return type->getAsTagDecl();
}

} // namespace

// The top bit stays clear, since the sets reserve two values that have it.
uint64_t Names::keyOf(const Decl* scope) {
  auto [known, isNew] = keys.try_emplace(scope, 0);
  if (auto* named = dyn_cast<NamedDecl>(scope); named && isNew)
    known->second = llvm::xxh3_64bits(qualifiedName(named)) >> 1;
  return known->second;
}

uint64_t Names::keyOf(DeclarationName name, const Decl* scope, bool byArguments) {
  const IdentifierInfo* word = name.isIdentifier() ? name.getAsIdentifierInfo() : name.getCXXLiteralIdentifier();
  if (const TemplateDecl* guided = name.getCXXDeductionGuideTemplate()) word = guided->getIdentifier();
  uint64_t spelling = word ? llvm::xxh3_64bits(word->getName()) : uint64_t(name.getCXXOverloadedOperator());
  return mix(mix(mix(keyOf(scope), spelling), name.getNameKind()), byArguments) >> 1;
}

void Names::declareKey(const Decl* declaration, uint64_t key, SegmentId since, SmallVector<uint64_t, 2> along) {
  if (declaration->isFromASTFile() || (logsLookups && !lookedUp.count(key))) return;
  if (std::optional<SegmentId> segment = trace.segmentAt(declaration->getLocation()); segment && trace.owns(*segment))
    trace[*segment].declarations.push_back({key, since, std::move(along)});
}

void Names::declareFunction(const NamedDecl* declaration, const FunctionDecl* function) {
  if (function->getTemplateSpecializationKind() != TSK_Undeclared) return;
  const Decl* space = cast<Decl>(namedNamespace(function->getDeclContext()));
  DeclarationName name = function->getDeclName();
  SegmentId since = 0;
  // The toolchain declares its classes ahead for its own use only.
  auto firstUsable = [&](const NamedDecl* type) {
    auto* primary = dyn_cast<ClassTemplateDecl>(type);
    const TagDecl* tag = primary ? primary->getTemplatedDecl() : cast<TagDecl>(type);
    return trace.isToolchain(tag->getLocation()) ? tag->getDefinitionOrSelf() : tag->getCanonicalDecl();
  };
  // An operator may be found by the ordinary lookup too, which no hook sees.
  SmallVector<uint64_t, 2> byArguments;
  if (!function->isOverloadedOperator()) byArguments.push_back(keyOf(name, space, true));
  for (const ParmVarDecl* parameter : function->parameters()) {
    const NamedDecl* type = parameter->hasDefaultArg() ? nullptr : namedTypeOf(parameter->getType());
    if (type) since = std::max(since, trace.segmentAt(firstUsable(type)->getLocation()).value_or(0));
    if (type && !isa<EnumDecl>(type)) byArguments.push_back(keyOf(name, type, true));
  }
  declareKey(declaration, keyOf(name, space), since);
  if (!declaration->isFirstDecl()) return;
  uint64_t key = byArguments.empty() ? keyOf(name, space, true) : byArguments.pop_back_val();
  declareKey(declaration, key, since, byArguments);
}

// Clang does not object to a partial specialization that comes after an instantiation which it would have changed.
template <class Partial> void Names::checkEarlierInstances(const Partial* partial) {
  std::optional<SegmentId> segment = trace.segmentAt(partial->getLocation());
  if (!segment || !trace.owns(*segment) || trace[*segment].isToolchain || partial->isInvalidDecl()) return;
  for (auto* instance : llvm::to_vector(partial->getSpecializedTemplate()->specializations())) {
    auto made = specializations.find(instance);
    bool isEarlier = logsLookups ? made != specializations.end() && made->second < *segment : instance->isFromASTFile();
    if (!isEarlier || instance->getSpecializationKind() != TSK_ImplicitInstantiation) continue;
    sema::TemplateDeductionInfo info(partial->getLocation());
    if (sema.DeduceTemplateArguments(const_cast<Partial*>(partial), instance->getTemplateArgs().asArray(), info) ==
        TemplateDeductionResult::Success)
      trace[*segment].specializesLate = true;
  }
}

void Names::declareName(const NamedDecl* declaration) {
  if (declaration->getDeclName())
    declareKey(declaration,
               keyOf(declaration->getDeclName(), cast<Decl>(namedNamespace(declaration->getDeclContext()))));
}

void Names::declare(const Decl* declaration) {
  if (declaration->isFromASTFile() || !isAtNamespaceScope(declaration)) return;
  if (auto* partial = dyn_cast<ClassTemplatePartialSpecializationDecl>(declaration))
    return checkEarlierInstances(partial);
  if (auto* partial = dyn_cast<VarTemplatePartialSpecializationDecl>(declaration))
    return checkEarlierInstances(partial);
  if (isa<ClassTemplateSpecializationDecl, VarTemplateSpecializationDecl>(declaration)) return;

  if (std::optional<SegmentId> segment =
          isa<NamespaceDecl>(declaration) ? trace.segmentAt(declaration->getLocation()) : std::nullopt;
      segment && trace.owns(*segment))
    trace[*segment].namespacesOpened.insert(keyOf(declaration));
  auto* enumeration = dyn_cast<EnumDecl>(declaration);
  if (isa<NamespaceDecl, LinkageSpecDecl>(declaration) || (enumeration && !enumeration->isScoped()))
    for (const Decl* member : cast<DeclContext>(declaration)->noload_decls()) declare(member);
  auto* named = dyn_cast<NamedDecl>(declaration);
  if (!named || isa<BaseUsingDecl>(named) || (named->isImplicit() && !isa<UsingShadowDecl>(named))) return;
  if (isa<UsingDirectiveDecl>(named))
    return declareKey(named, keyOf({}, cast<Decl>(namedNamespace(named->getDeclContext()))));
  if (const FunctionDecl* function = isa<UsingShadowDecl>(named) ? nullptr : named->getAsFunction())
    return declareFunction(named, function);
  if (named->isFirstDecl() || isa<VarDecl>(named)) declareName(named);
  auto* primary = dyn_cast<ClassTemplateDecl>(named);
  auto* tag = primary ? primary->getTemplatedDecl() : dyn_cast<TagDecl>(named);
  if (tag && tag->isThisDeclarationADefinition() && !tag->isFirstDecl()) declareKey(named, keyOf(tag));
}

} // namespace hipcheck
