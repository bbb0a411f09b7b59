// A lambda: what it captures, what it does with that, and where it stands.
#include "comparables.h"
#include "uses.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>

using namespace clang;

namespace hipcheck {
namespace {

StringRef kindOf(const LambdaCapture& capture) {
  switch (capture.getCaptureKind()) {
  case LCK_This: return "this";
  case LCK_StarThis: return "object";
  case LCK_ByRef: return "reference";
  default: return "value";
  }
}

void writeCaptured(Tree& tree, Json& json, const ValueDecl* variable) {
  tree.files.locate(json, "declared", variable->getLocation());
  flag(json, "is_reference", variable->getType()->isReferenceType() || isa<BindingDecl>(variable));
  flag(json, "init", variable->isInitCapture());
  if (auto* local = dyn_cast<VarDecl>(variable);
      local && local->getType()->isReferenceType() && local->isLocalVarDecl())
    if (auto* name = dyn_cast_or_null<DeclRefExpr>(local->getInit()))
      if (auto* referent = dyn_cast<VarDecl>(name->getDecl()); referent && referent->isFileVarDecl())
        json.attribute("bound_to", tree.symbol(referent));
  auto* parameter = dyn_cast<ParmVarDecl>(variable);
  auto* owner = dyn_cast<FunctionDecl>(variable->getDeclContext());
  const FunctionDecl* pattern = parameter && owner ? owner->getTemplateInstantiationPattern() : nullptr;
  flag(json, "pack_element", pattern && llvm::any_of(pattern->parameters(), [&](const ParmVarDecl* written) {
                               return written->isParameterPack() && written->getLocation() == variable->getLocation();
                             }));
}

bool hasCopyConstructor(const CXXRecordDecl* record) {
  auto copies = [](const CXXConstructorDecl* each) {
    return each->isCopyConstructor() && !each->isDeleted() && each->getAccess() == AS_public;
  };
  return record->hasSimpleCopyConstructor() || llvm::any_of(record->ctors(), copies);
}

// Only if the last member is an array. A flexible one counts as empty.
void writeLastArrayLength(Json& json, const CXXRecordDecl* record) {
  const FieldDecl* last = nullptr;
  for (const FieldDecl* field : record->fields()) last = field;
  auto* array = last ? record->getASTContext().getAsConstantArrayType(last->getType()) : nullptr;
  if (array || record->hasFlexibleArrayMember()) json.attribute("last_array_length", array ? array->getZExtSize() : 0);
}

void writeCapturedType(Tree& tree, Json& json, QualType type) {
  json.attribute("size", tree.sizeOf(type));
  flag(json, "volatile", type.isVolatileQualified());
  unsigned rank = 0;
  for (; const ArrayType* array = tree.context.getAsArrayType(type); ++rank) type = array->getElementType();
  if (rank) json.attribute("array_rank", rank);
  flag(json, "trivially_copyable", type.isTriviallyCopyableType(tree.context));
  if (const CXXRecordDecl* record = type->getAsCXXRecordDecl(); record && record->hasDefinition()) {
    json.attribute("class", qualifiedName(record));
    flag(json, "no_copy_constructor", !hasCopyConstructor(record));
    flag(json, "has_mutable_members", record->hasMutableFields());
    writeLastArrayLength(json, record);
    flag(json, "no_default_constructor", !record->hasDefaultConstructor());
    std::vector<std::string> bases;
    record->forallBases([&](const CXXRecordDecl* base) { return bases.push_back(qualifiedName(base)), true; });
    list(json, "bases", bases);
  }
  NamedTypes types;
  types.add(type);
  types.write(tree, json, "types");
}

void writeCaptures(Tree& tree, Json& json, const LambdaExpr* lambda) {
  UseFinder uses(lambda->getBody());
  const CXXRecordDecl* closure = lambda->getLambdaClass();
  objects(json, "captures", llvm::zip(lambda->captures(), closure->fields()), [&](auto pair) {
    const LambdaCapture& capture = std::get<0>(pair);
    QualType type = std::get<1>(pair)->getType().getNonReferenceType();
    const ValueDecl* variable = capture.capturesVariable() ? capture.getCapturedVar() : nullptr;
    json.attribute("name", variable ? variable->getName() : "this");
    json.attribute("kind", kindOf(capture));
    tree.files.locate(json, "location", capture.getLocation());
    flag(json, "explicit", capture.isExplicit());
    if (variable) writeCaptured(tree, json, variable);
    writeCapturedType(tree, json, capture.getCaptureKind() == LCK_This ? type->getPointeeType() : type);
    objects(json, "uses", uses.of(variable), [&](const UseFinder::Use& use) {
      json.attribute("kind", use.kind);
      tree.files.locate(json, "location", use.location);
      flag(json, "of_this_pointer", use.isOfThisPointer);
      flag(json, "in_constexpr_if", use.isInConstexprIf);
    });
  });
}

// In `template <class U> void S<U>::f()`, `S` may have a member alias `U`.
void writeAliasesOfParameters(Tree& tree, Json& json, const FunctionDecl* function, const FunctionDecl* pattern) {
  auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(function->getDeclContext());
  if (!instance || pattern->getNumTemplateParameterLists() != 1) return;
  json.attributeArray("aliased_parameters", [&] {
    for (auto [parameter, argument] :
         llvm::zip(*pattern->getTemplateParameterList(0), instance->getTemplateArgs().asArray()))
      if (auto* alias = instance->lookup(parameter->getDeclName()).find_first<TypedefNameDecl>())
        if (argument.getKind() == TemplateArgument::Type)
          json.value(llvm::json::Array{tree.identity.of(argument.getAsType()).hash,
                                       tree.identity.of(alias->getUnderlyingType()).hash});
  });
}

void writeEnclosingFunction(Tree& tree, Json& json, const FunctionDecl* function) {
  auto isHidden = [](const Decl* member) {
    return member->getAccess() == AS_private || member->getAccess() == AS_protected;
  };
  flag(json, "special_member", isa<CXXConstructorDecl, CXXDestructorDecl>(function));
  flag(json, "non_public", isHidden(function));
  flag(json, "deduced_result", function->getDeclaredReturnType()->getContainedDeducedType());
  json.attributeArray("classes", [&] {
    for (auto* outer = dyn_cast<CXXRecordDecl>(function->getParent()); outer;
         outer = dyn_cast<CXXRecordDecl>(outer->getParent()))
      json.object([&] {
        flag(json, "non_public", isHidden(outer));
        flag(json, "unnamed", !outer->hasNameForLinkage());
        flag(json, "local", outer->isLocalClass());
      });
  });
  const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  if (!pattern) return;
  writeAliasesOfParameters(tree, json, function, pattern);
  if (const FunctionTemplateDecl* primary = pattern->getDescribedFunctionTemplate())
    objects(json, "template_parameters", *primary->getTemplateParameters(), [&](const NamedDecl* parameter) {
      flag(json, "pack", parameter->isTemplateParameterPack());
      flag(json, "unnamed", !parameter->getIdentifier());
    });
  NamedTypes arguments;
  arguments.addArgumentsOf(function);
  arguments.write(tree, json, "arguments");
}

void writeSurroundings(Tree& tree, Json& json, const CXXRecordDecl* closure) {
  auto* outer = dyn_cast<FunctionDecl>(closure->getDeclContext());
  json.attributeArray("outer_lambdas", [&] {
    for (; outer && isLambdaCallOperator(outer); outer = dyn_cast<FunctionDecl>(outer->getParent()->getParent()))
      json.object([&] {
        flag(json, "host", hasWritten<CUDAHostAttr>(outer));
        flag(json, "device", hasWritten<CUDADeviceAttr>(outer));
        flag(json, "generic", cast<CXXRecordDecl>(outer->getParent())->isGenericLambda());
      });
  });
  if (outer && hasWritten<CUDADeviceAttr>(closure->getLambdaCallOperator()))
    json.attributeObject("function", [&] { writeEnclosingFunction(tree, json, outer); });
  if (outer) json.attribute("within", tree.symbol(outer));
}

void writeDeclarator(Tree& tree, Json& json, const LambdaExpr* lambda) {
  const CXXMethodDecl* call = lambda->getCallOperator();
  const SourceManager& sources = tree.context.getSourceManager();
  flag(json, "host", hasWritten<CUDAHostAttr>(call));
  flag(json, "device", hasWritten<CUDADeviceAttr>(call));
  flag(json, "mutable", lambda->isMutable());
  flag(json, "generic", lambda->isGenericLambda());
  flag(json, "written_result", lambda->hasExplicitResultType());
  if (!hasWritten<CUDADeviceAttr>(call)) return;
  if (FunctionTypeLoc declarator = call->getFunctionTypeLoc(); declarator && lambda->hasExplicitParameters()) {
    SourceLocation close = declarator.getRParenLoc(), body = lambda->getBody()->getBeginLoc();
    flag(json, "annotated_late",
         close.isFileID() && sources.isBeforeInTranslationUnit(close, call->getAttr<CUDADeviceAttr>()->getLocation()));
    // The tree does not tell a written `constexpr` from an inferred one.
    if (close.isFileID() && body.isFileID() && sources.isWrittenInSameFile(close, body))
      json.attribute("specifiers",
                     llvm::json::fixUTF8(StringRef(sources.getCharacterData(close),
                                                   sources.getFileOffset(body) - sources.getFileOffset(close))));
  }
  NamedTypes types;
  for (const ParmVarDecl* parameter : call->parameters()) types.add(parameter->getType());
  types.add(call->getReturnType());
  types.write(tree, json, "signature_types");
}

} // namespace

void writeClosure(Tree& tree, Json& json, const LambdaExpr* lambda) {
  json.attribute("key", tree.identity.of(lambda->getLambdaClass()).hash);
  tree.files.locate(json, "location", lambda->getBeginLoc());
  if (lambda->getCaptureDefault() != LCD_None)
    tree.files.locate(json, "default_capture", lambda->getCaptureDefaultLoc());
  flag(json, "introducer_in_macro", lambda->getBeginLoc().isMacroID());
  flag(json, "may_capture_object", tree.context.getLangOpts().CPlusPlus17);
  writeDeclarator(tree, json, lambda);
  writeCaptures(tree, json, lambda);
  writeSurroundings(tree, json, lambda->getLambdaClass());
}

} // namespace hipcheck
