#include "comparables.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace hipcheck {

const DeclRefExpr* wholeOf(const Expr* part) {
  part = part->IgnoreParens();
  if (auto* member = dyn_cast<MemberExpr>(part)) return member->isArrow() ? nullptr : wholeOf(member->getBase());
  if (auto* element = dyn_cast<ArraySubscriptExpr>(part)) {
    const Expr* array = element->getBase()->IgnoreParenImpCasts();
    return array->getType()->isArrayType() ? wholeOf(array) : nullptr;
  }
  return dyn_cast<DeclRefExpr>(part);
}

const Constant* Comparables::intern(uint64_t key, const Expr* value, SourceLocation definition,
                                    llvm::function_ref<std::string()> name) {
  auto [known, isNew] = tree.constantsByKey.try_emplace(key);
  Expr::EvalResult result;
  if (isNew && !value->isValueDependent() && value->EvaluateAsInt(result, tree.context))
    known->second.reset(new Constant{key, name(), result.Val.getInt().extOrTrunc(64).getExtValue(), definition});
  return known->second.get();
}

const Constant* Comparables::macroBehind(const IntegerLiteral* literal) {
  const SourceManager& sources = tree.context.getSourceManager();
  SourceLocation location = literal->getLocation();
  while (sources.isMacroArgExpansion(location)) location = sources.getImmediateSpellingLoc(location);
  if (!location.isMacroID() || !sources.isAtStartOfImmediateMacroExpansion(location)) return nullptr;
  SourceLocation definition = sources.getSpellingLoc(location);
  if (tree.files.isSystem(definition)) return nullptr;
  StringRef macro = Lexer::getImmediateMacroName(location, sources, tree.context.getLangOpts());
  // One name may be defined anew along a file, and is then no one constant.
  const IdentifierInfo& word = tree.context.Idents.get(macro);
  MacroDirective* history = tree.compiler.getPreprocessor().getLocalMacroDirectiveHistory(&word);
  if (!history || history->getPrevious()) return nullptr;
  return intern((Key{} += macro).hash, literal, definition, [&] { return macro.str(); });
}

const Constant* Comparables::constantAt(const Stmt* node) {
  if (auto* name = dyn_cast<DeclRefExpr>(node)) {
    const ValueDecl* declaration = name->getDecl();
    auto* variable = dyn_cast<VarDecl>(declaration);
    bool isConstant = variable ? variable->isFileVarDecl() && variable->getType().isConstQualified()
                               : isa<EnumConstantDecl>(declaration);
    if (!isConstant || !name->getType()->isIntegralOrEnumerationType() || tree.identity.isVendor(declaration))
      return nullptr;
    Key key = tree.identity.of(declaration);
    return intern(key.hash, name, declaration->getLocation(), [&] { return qualifiedName(declaration); });
  }
  if (auto* literal = dyn_cast<IntegerLiteral>(node); literal && literal->getLocation().isMacroID()) {
    auto [known, isNew] = tree.constantsByLiteral.try_emplace(literal->getLocation());
    if (isNew) known->second = macroBehind(literal);
    return known->second;
  }
  if (auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(node); size && size->getKind() == UETT_SizeOf) {
    QualType type = size->getTypeOfArgument().getNonReferenceType().getUnqualifiedType();
    const RecordDecl* record = type->getAsRecordDecl();
    if (record && !tree.files.isSystem(record->getLocation()))
      return intern(tree.identity.of(type).hash, size, record->getLocation(),
                    [&] { return "sizeof(" + qualifiedName(record) + ")"; });
  }
  return nullptr;
}

// Whoever uses a constant also uses those that it is defined by.
void Comparables::seeConstantsIn(const Stmt* node, SourceLocation use) {
  if (!node) return;
  if (const Constant* constant = constantAt(node)) {
    auto* name = dyn_cast<DeclRefExpr>(node);
    auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (constants.insert({constant, use}).second && variable) seeConstantsIn(variable->getAnyInitializer(), use);
  }
  for (const Stmt* child : node->children()) seeConstantsIn(child, use);
}

void Comparables::seeQuery(const Expr* operand) {
  if (auto* call = dyn_cast<CallExpr>(operand->IgnoreUnlessSpelledInSource()))
    if (const FunctionDecl* callee = call->getDirectCallee()) queries.push_back({call, callee});
}

void Comparables::see(const Stmt* node) {
  if (constantAt(node)) seeConstantsIn(node, node->getBeginLoc());
  if (auto* access = dyn_cast<MemberExpr>(node)) {
    if (auto* field = dyn_cast<FieldDecl>(access->getMemberDecl()))
      layouts.insert(tree.identity.of(field->getParent()).hash);
  } else if (auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(node); size && !size->isArgumentType()) {
    seeQuery(size->getArgumentExpr());
  } else if (auto* assignment = dyn_cast<BinaryOperator>(node); assignment && assignment->isAssignmentOp()) {
    if (const DeclRefExpr* whole = wholeOf(assignment->getLHS()))
      if (auto* variable = dyn_cast<VarDecl>(whole->getDecl())) assigned[variable].push_back(assignment->getRHS());
  } else if (auto* exit = dyn_cast<ReturnStmt>(node); exit && exit->getRetValue()) {
    returned.push_back(exit->getRetValue());
  } else if (auto* cast = dyn_cast<ExplicitCastExpr>(node)) {
    seeType(cast->getTypeAsWritten(), cast->getBeginLoc());
  } else if (auto* name = dyn_cast<DeclRefExpr>(node)) {
    for (const TemplateArgumentLoc& argument : name->template_arguments())
      if (argument.getArgument().getKind() == TemplateArgument::Type)
        seeType(argument.getArgument().getAsType(), argument.getLocation());
  }
}

void Comparables::seeAll(const Stmt* node) {
  if (!node) return;
  see(node);
  for (const Stmt* child : node->children()) seeAll(child);
}

void Comparables::see(const VarDecl* variable) {
  seeType(variable->getType(), variable->getLocation());
  if (variable->getType()->getContainedAutoType() && variable->getInit()) seeQuery(variable->getInit());
  if (const TypeSourceInfo* written = variable->getTypeSourceInfo())
    for (auto array = written->getTypeLoc().getAs<ArrayTypeLoc>(); array;
         array = array.getElementLoc().getAs<ArrayTypeLoc>())
      seeConstantsIn(array.getSizeExpr(), variable->getLocation());
}

// Peels the aliases off a type, to find how it was computed.
void Comparables::seeType(QualType type, SourceLocation use) {
  const Type* layer = type.getTypePtrOrNull();
  if (!layer || type.isCanonical() || !seenTypes.insert(layer).second) return;
  if (auto* query = dyn_cast<DecltypeType>(layer)) seeQuery(query->getUnderlyingExpr());
  if (auto* alias = dyn_cast<TypedefType>(layer);
      alias && alias->getQualifier().getKind() == NestedNameSpecifier::Kind::Type)
    seeType(QualType(alias->getQualifier().getAsType(), 0), use);
  if (auto* instance = dyn_cast<TemplateSpecializationType>(layer)) {
    const TemplateDecl* trait = instance->getTemplateName().getAsTemplateDecl();
    for (const TemplateArgument& argument : instance->template_arguments()) {
      if (argument.getKind() != TemplateArgument::Type) continue;
      QualType subject = argument.getAsType();
      seeType(subject, use);
      if (auto* call = subject->getAs<FunctionType>()) subject = call->getReturnType();
      const CXXRecordDecl* closure = subject.getNonReferenceType()->getAsCXXRecordDecl();
      if (trait && closure && closure->isLambda()) traitUses.push_back({trait, closure, use});
    }
  }
  QualType inner = layer->getLocallyUnqualifiedSingleStepDesugaredType();
  seeType(inner.getTypePtr() != layer ? inner : layer->getPointeeType(), use);
}

void Comparables::addInputs(const Stmt* node, Keys& keys) {
  if (!node || isa<LambdaExpr>(node)) return;
  if (auto* value = dyn_cast<Expr>(node); value && value->getType()->isPointerType()) return;
  if (const Constant* constant = constantAt(node)) keys.insert(constant->key);
  if (auto* call = dyn_cast<CallExpr>(node); call && call->getDirectCallee())
    if (call->getType()->isIntegerType() && !tree.files.isSystem(call->getDirectCallee()->getLocation()))
      keys.insert(tree.identity.of(call->getDirectCallee()).hash);
  auto* name = dyn_cast<DeclRefExpr>(node);
  if (auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr; variable && variable->isLocalVarDecl()) {
    if (variableInputs.try_emplace(variable).second) {
      Keys inputs;
      addInputs(variable->getInit(), inputs);
      for (const Expr* value : assigned.lookup(variable)) addInputs(value, inputs);
      variableInputs[variable] = std::move(inputs);
    }
    keys.insert_range(variableInputs[variable]);
  }
  for (const Stmt* child : node->children()) addInputs(child, keys);
}

Comparables::Keys Comparables::inputsOf(const CallExpr* call) {
  Keys keys;
  for (const Expr* argument : call->arguments()) addInputs(argument, keys);
  if (auto* launch = dyn_cast<CUDAKernelCallExpr>(call); launch && launch->getConfig())
    keys.insert_range(inputsOf(launch->getConfig()));
  return keys;
}

void Comparables::write(Json& json) {
  objects(json, "constants", constants, [&](auto& use) {
    json.attribute("constant", tree.constants.number(use.first));
    tree.files.locate(json, "location", use.second);
  });
  list(json, "layouts", layouts);
  Keys results;
  for (const Expr* value : returned) addInputs(value, results);
  list(json, "returned", results);
  objects(json, "queries", queries, [&](const Query& query) {
    tree.files.locate(json, "location", query.operand->getExprLoc());
    json.attribute("callee", tree.symbol(query.callee));
    json.attribute("layout", tree.layout(query.operand->getType()));
  });
  objects(json, "trait_uses", traitUses, [&](const TraitUse& use) {
    tree.files.locate(json, "location", use.location);
    json.attribute("name", qualifiedName(use.trait));
    json.attribute("closure", tree.identity.of(use.closure).hash);
  });
}

} // namespace hipcheck
