#include "names.h"

#include <clang/AST/Attr.h>

using namespace clang;

namespace hipcheck {

const DeclContext* namedNamespace(const DeclContext* context) {
  context = context->getEnclosingNamespaceContext();
  while (auto* space = dyn_cast<NamespaceDecl>(context)) {
    if (!space->isInline() && !space->isAnonymousNamespace()) break;
    context = space->getParent()->getEnclosingNamespaceContext();
  }
  return context;
}

bool isAtNamespaceScope(const Decl* declaration) {
  return !declaration->isTemplateParameter() && !isa<ParmVarDecl>(declaration) &&
         declaration->getDeclContext()->getRedeclContext()->isFileContext();
}

// A built-in function is declared wherever it is first used, and a friend is declared for no lookup.
static bool isWritten(const Decl* declaration) {
  return isa<UsingShadowDecl>(declaration) || (!declaration->isImplicit() && !declaration->getFriendObjectKind());
}

static bool isInSameFile(const Decl* first, const Decl* second) {
  const SourceManager& sources = first->getASTContext().getSourceManager();
  auto fileOf = [&](const Decl* each) { return sources.getFileID(sources.getExpansionLoc(each->getLocation())); };
  return fileOf(first) == fileOf(second);
}

void Names::use(SegmentIds oneOf, std::optional<SegmentIds> reusedGiven) {
  if (oneOf.empty() || llvm::is_contained(oneOf, trace.currentId())) return;
  if (reusedGiven && llvm::is_contained(*reusedGiven, oneOf.front())) reusedGiven.reset();
  llvm::sort(oneOf);
  oneOf.erase(llvm::unique(oneOf), oneOf.end());
  uint64_t hash = mix(trace.currentId(), reusedGiven.has_value());
  for (SegmentId segment : oneOf) hash = mix(hash, segment);
  for (SegmentId segment : reusedGiven.value_or(SegmentIds())) hash = mix(hash, ~segment);
  if (seenUses.insert(hash >> 1).second) trace.current().uses.push_back({std::move(oneOf), std::move(reusedGiven)});
}

void Names::useAt(SourceLocation location, std::optional<SegmentIds> reusedGiven) {
  if (std::optional<SegmentId> segment = trace.segmentAt(location)) use({*segment}, std::move(reusedGiven));
}

void Names::addDeclaringSegments(const NamedDecl* declaration, SegmentIds& segments) {
  for (const Decl* each : declaration->redecls())
    if (std::optional<SegmentId> segment = trace.segmentAt(each->getLocation()); segment && isWritten(each))
      segments.push_back(*segment);
}

// Any one of them may add an attribute, a default argument or the definition.
void Names::useEveryDeclaration(const NamedDecl* declaration, std::optional<SegmentIds> reusedGiven) {
  if (auto* function = dyn_cast<FunctionDecl>(declaration); function && function->isTemplateInstantiation())
    if (const FunctionDecl* pattern = function->getTemplateInstantiationPattern(/*ForDefinition=*/false))
      declaration = pattern;
  for (const Decl* each : declaration->redecls())
    if (isWritten(each) && !trace.isToolchain(each->getLocation())) useAt(each->getLocation(), reusedGiven);
}

void Names::useFound(const LookupResult& result) {
  const NamedDecl* first = *result.begin();
  // A namespace may be opened in thousands of segments, which are too many to list at each use.
  if (isa<NamespaceDecl>(first)) {
    if (!trace.isToolchain(first->getCanonicalDecl()->getLocation()))
      trace.current().namespacesUsed.insert(keyOf(first));
    return;
  }
  SegmentIds segments;
  for (const NamedDecl* found : result) addDeclaringSegments(found, segments);
  use(segments);
  if (result.isSingleResult() && isa<FunctionDecl, VarDecl>(first)) useEveryDeclaration(first);
  // No hook sees which specialization of a variable template is chosen.
  if (auto* primary = dyn_cast<VarTemplateDecl>(first); primary && !trace.isToolchain(primary->getLocation())) {
    SmallVector<VarTemplatePartialSpecializationDecl*> partials;
    primary->getPartialSpecializations(partials);
    for (const VarDecl* partial : partials) useAt(partial->getLocation());
    for (const VarTemplateSpecializationDecl* each : primary->specializations())
      if (each->isExplicitSpecialization()) useAt(each->getLocation());
  }
}

// The lookup got to a namespace that does not enclose it.
void Names::useDirectives(const DeclContext* home, Scope* scope, const Namespaces& searched) {
  llvm::SmallSetVector<const UsingDirectiveDecl*, 8> directives;
  for (; scope; scope = scope->getParent()) directives.insert_range(scope->using_directives());
  for (const DeclContext* space : searched) directives.insert_range(space->using_directives());
  SegmentIds direct;
  for (const UsingDirectiveDecl* directive : directives)
    if (std::optional<SegmentId> segment = trace.segmentAt(directive->getLocation()))
      if (namedNamespace(directive->getNominatedNamespace()) == home) direct.push_back(*segment);
  if (!direct.empty()) return use(direct);
  for (size_t index = 0; index < directives.size(); ++index) {
    if (!directives[index]->isImplicit()) useAt(directives[index]->getLocation());
    directives.insert_range(directives[index]->getNominatedNamespace()->using_directives());
  }
}

void Names::noteLookup(const LookupResult& result, Scope* scope, const DeclContext* qualifier) {
  if (trace.current().isToolchain || isInstantiating() || result.isForRedeclaration() || isFinished) return;
  if ((qualifier && !qualifier->isFileContext()) || (!result.empty() && !isAtNamespaceScope(*result.begin()))) return;
  const DeclContext* home = result.empty() ? nullptr : namedNamespace(result.begin()->getDeclContext());
  Namespaces searched;
  for (const DeclContext* space = namedNamespace(qualifier ? qualifier : sema.CurContext);;
       space = namedNamespace(space->getParent())) {
    searched.insert(space);
    if (qualifier || space == home || space->isTranslationUnit()) break;
  }
  if (!result.empty() && isNewHere(Subject::Found, *result.begin())) useFound(result);
  for (const NamedDecl* found : result)
    if (const DeclContext* space = namedNamespace(found->getDeclContext()); !searched.count(space))
      useDirectives(space, scope, searched);
  if (!logsLookups) return;
  for (; scope; scope = scope->getParent())
    for (const UsingDirectiveDecl* directive : scope->using_directives())
      searched.insert(namedNamespace(directive->getNominatedNamespace()));
  for (size_t index = 0; index < searched.size(); ++index) {
    // The empty name stands for the namespace's using-directives.
    for (DeclarationName name : {result.getLookupName(), DeclarationName()})
      trace.current().lookups.insert(keyOf(name, cast<Decl>(searched[index])));
    for (const UsingDirectiveDecl* directive : searched[index]->using_directives())
      searched.insert(namedNamespace(directive->getNominatedNamespace()));
  }
}

void Names::noteArgumentLookup(DeclarationName name, SourceLocation location, ArrayRef<Expr*> arguments) {
  if (!logsLookups || isFinished || (trace.current().isToolchain && !isInstantiating())) return;
  uint64_t call = mix(mix(trace.currentId(), isInstantiating()), name.getAsOpaqueInteger());
  for (const Expr* argument : arguments) call = mix(call, uintptr_t(argument->getType().getAsOpaquePtr()));
  if (!seenArguments.insert(call >> 1).second) return;
  Sema::AssociatedNamespaceSet namespaces;
  Sema::AssociatedClassSet classes;
  sema.FindAssociatedClassesAndNamespaces(location, arguments, namespaces, classes);
  auto& lookups = isInstantiating() ? trace.current().instantiationLookups : trace.current().lookups;
  for (const DeclContext* space : namespaces) lookups.insert(keyOf(name, cast<Decl>(namedNamespace(space)), true));
  for (const CXXRecordDecl* record : classes) lookups.insert(keyOf(name, record, true));
}

// The template that is being instantiated, and the types that it is instantiated with.
SegmentIds Names::preconditionsOfInstantiation(NamedTypes types) {
  const Sema::CodeSynthesisContext& context = sema.CodeSynthesisContexts.back();
  SmallVector<const Decl*> needed;
  if (context.Entity) needed.push_back(context.Entity);
  if (auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(context.Entity))
    types.add(instance->getTemplateArgs().asArray());
  if (auto* function = dyn_cast_or_null<FunctionDecl>(context.Entity)) types.addArgumentsOf(function);
  for (const TagDecl* type : types.all()) needed.push_back(type->getDefinitionOrSelf());
  SegmentIds segments;
  for (const Decl* declaration : needed)
    if (std::optional<SegmentId> segment = trace.segmentAt(declaration->getLocation()))
      if (!llvm::is_contained(segments, *segment)) segments.push_back(*segment);
  return segments;
}

void Names::noteChosen(const NamedDecl* chosen) {
  const FunctionDecl* function = chosen->getUnderlyingDecl()->getAsFunction();
  if (isFinished || !function || !isAtNamespaceScope(chosen) || !isWritten(chosen)) return;
  if (!isInstantiating()) {
    if (trace.current().isToolchain || !isNewHere(Subject::Chosen, chosen)) return;
    const NamedDecl* primary = chosen == function ? function->getPrimaryTemplate() : nullptr;
    SegmentIds segments;
    addDeclaringSegments(primary ? primary : chosen, segments);
    use(segments);
    useEveryDeclaration(function);
  } else if (!trace.isToolchain(chosen->getLocation())) {
    NamedTypes types;
    for (const ParmVarDecl* parameter : function->parameters()) types.add(parameter->getType());
    // Whoever reuses a call that is really made gets the callee among its symbols.
    bool leavesNoSymbol = sema.isUnevaluatedContext() || sema.isConstantEvaluatedContext();
    useEveryDeclaration(chosen, logsLookups && leavesNoSymbol ? std::optional(preconditionsOfInstantiation(types))
                                                              : std::nullopt);
  }
}

void Names::noteCompletenessTest(QualType type, bool isRequired) {
  const TagDecl* tag = type->getBaseElementTypeUnsafe()->getAsTagDecl();
  if (isFinished || !tag || (trace.current().isToolchain && !isInstantiating())) return;
  const TagDecl* definition = tag->getDefinition();
  if (!definition) {
    if (logsLookups && !isInstantiating()) trace.current().lookups.insert(keyOf(tag));
    return;
  }
  auto* record = dyn_cast<CXXRecordDecl>(definition);
  // Overload resolution tests the types of candidates that it rejects. Only a conversion to a base rests on that.
  if (!isRequired && (!record || !record->getNumBases() || trace.isToolchain(record->getLocation()))) return;
  if (const TagDecl* pattern = record ? record->getTemplateInstantiationPattern() : nullptr) definition = pattern;
  if (isInstantiating() && trace.isToolchain(definition->getLocation())) return;
  auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(tag);
  if (logsLookups && isInstantiating() && instance && isa<ClassTemplateSpecializationDecl>(definition)) {
    SourceLocation primary = instance->getSpecializedTemplate()->getLocation();
    if (trace.segmentAt(primary) != trace.segmentAt(definition->getLocation())) {
      NamedTypes types;
      types.add(type);
      useAt(definition->getLocation(), preconditionsOfInstantiation(types));
    }
  }
  if (!isNewHere(Subject::Definition, definition)) return;
  // Whoever names a type has its declaration, so the definition adds something only if it lies in another file.
  const Decl* declared = instance ? cast<Decl>(instance->getSpecializedTemplate()) : definition;
  auto isElsewhere = [&](const Decl* each) { return isWritten(each) && !isInSameFile(each, definition); };
  if (llvm::any_of(declared->redecls(), isElsewhere)) useAt(definition->getLocation());
  auto isInheritedLayout = [](const Attr* each) { return each->isInherited() && isa<AlignedAttr, PackedAttr>(each); };
  if (llvm::any_of(definition->attrs(), isInheritedLayout)) useEveryDeclaration(definition);
}

void Names::noteSpecialization(const Decl* declaration) {
  Decl::Kind kind = declaration->getKind();
  if (!isFinished && (kind == Decl::ClassTemplateSpecialization || kind == Decl::VarTemplateSpecialization))
    specializations.try_emplace(declaration, trace.currentId());
}

// A header that adds a specialization for types from elsewhere changes what other headers mean. Clang also loads
// specializations that merely hash alike, so one for the header's own template or types says nothing.
template <class Specialization> void Names::useChoice(const Specialization* specialization) {
  const Decl* pattern = specialization->getTemplateInstantiationPattern();
  const Decl* chosen = pattern ? pattern : specialization;
  if (trace.isToolchain(chosen->getLocation()) || (!pattern && !specialization->isExplicitSpecialization())) return;
  NamedTypes arguments;
  arguments.add(specialization->getTemplateArgs().asArray());
  auto isBeside = [&](const Decl* declaration) {
    return llvm::any_of(declaration->redecls(), [&](const Decl* each) { return isInSameFile(each, chosen); });
  };
  if (!isBeside(specialization->getSpecializedTemplate()) && llvm::none_of(arguments.all(), isBeside))
    useAt(chosen->getLocation());
}

void Names::useSymbol(const NamedDecl* symbol) {
  if (auto* record = dyn_cast<CXXRecordDecl>(symbol)) {
    const CXXRecordDecl* pattern = record->getTemplateInstantiationPattern();
    symbol = pattern ? pattern : record->getDefinitionOrSelf();
    if (!trace.isToolchain(symbol->getLocation())) useAt(symbol->getLocation());
    return;
  }
  useEveryDeclaration(symbol);
  auto* function = dyn_cast<FunctionDecl>(symbol);
  if (!function || trace.isToolchain(function->getLocation())) return;
  if (const FunctionDecl* pattern = function->getTemplateInstantiationPattern()) useEveryDeclaration(pattern);
  // `extern template` leaves the definition to another unit.
  if (function->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDeclaration) {
    auto* owner = dyn_cast<ClassTemplateSpecializationDecl>(function->getParent());
    bool isByOwner = owner && owner->getExternKeywordLoc().isValid();
    useAt(isByOwner ? owner->getExternKeywordLoc() : function->getPointOfInstantiation());
  }
}

void Names::finish(const Tree& tree) {
  if (std::exchange(isFinished, true)) return;
  for (SegmentId id = 0; logsLookups && id <= trace.currentId(); ++id) {
    lookedUp.insert_range(trace[id].lookups);
    lookedUp.insert_range(trace[id].instantiationLookups);
  }
  for (const Decl* declaration : std::vector(tree.topLevel)) declare(declaration);
  if (logsLookups) return;
  for (const NamedDecl* symbol : tree.symbols.all()) useSymbol(symbol);
  for (const Decl* specialization : llvm::make_first_range(specializations)) {
    if (auto* record = dyn_cast<ClassTemplateSpecializationDecl>(specialization))
      useChoice(record);
    else
      useChoice(cast<VarTemplateSpecializationDecl>(specialization));
  }
}

} // namespace hipcheck
