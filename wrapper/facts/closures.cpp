// A lambda: what it captures, what it does with that, and where it stands.
#include "comparables.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>

using namespace clang;

namespace hipcheck {
namespace {

struct Uses {
  // Its value is copied or passed on as constant.
  bool read = false;
  // It is the target of a statement such as `n += 1;`.
  SourceLocation updated;
  // Anything else, which may do either.
  bool exposed = false;
  bool firstInConstexprIf = false;
  // Its first use is a statement such as `n = 1;`.
  bool assignedFirst = false;
  // `this` is cast, called on or passed on.
  bool usedAsPointer = false;
};

// How a body uses each variable; `this` goes by null.
class UseFinder {
public:
  explicit UseFinder(const Stmt* body) { find(body, /*isDiscarded=*/true); }
  Uses operator[](const ValueDecl* variable) const { return uses.lookup(variable); }

private:
  // Finds the uses inside `part`, and returns the record of the variable that it is a part of.
  Uses* enter(const Expr* part) {
    part = part->IgnoreParens();
    if (auto* access = dyn_cast<MemberExpr>(part); access && isa<FieldDecl>(access->getMemberDecl())) {
      if (isa<CXXThisExpr>(access->getBase()->IgnoreParenImpCasts())) return &record(nullptr);
      if (!access->isArrow()) return enter(access->getBase());
    }
    if (auto* element = dyn_cast<ArraySubscriptExpr>(part))
      if (const Expr* array = element->getBase()->IgnoreParenImpCasts(); array->getType()->isArrayType()) {
        find(element->getIdx(), false);
        return enter(array);
      }
    if (auto* name = dyn_cast<DeclRefExpr>(part)) return &record(name->getDecl());
    if (isa<CXXThisExpr>(part)) {
      record(nullptr).usedAsPointer = true;
      return &record(nullptr);
    }
    for (const Stmt* child : part->children()) find(child, false);
    return &ignored;
  }

  Uses& record(const ValueDecl* variable) {
    auto [known, isNew] = uses.try_emplace(variable);
    if (isNew) known->second.firstInConstexprIf = constexprDepth > 0;
    return known->second;
  }

  void find(const Stmt* node, bool isDiscarded) {
    auto* value = dyn_cast_or_null<Expr>(node);
    if (!value) return findInStatement(node);
    value = value->IgnoreParens();
    // As in a generic lambda's parenthesized initializer.
    if (value->getType().isNull()) return void(enter(value));
    auto* cast = dyn_cast<ImplicitCastExpr>(value);
    auto* binary = dyn_cast<BinaryOperator>(value);
    auto* unary = dyn_cast<UnaryOperator>(value);
    QualType seenAs =
        value->isPRValue() && value->getType()->isPointerType() ? value->getType()->getPointeeType() : value->getType();
    if (cast &&
        (cast->getCastKind() == CK_LValueToRValue || (cast->getCastKind() == CK_NoOp && seenAs.isConstQualified()))) {
      enter(cast->getSubExpr())->read = true;
    } else if (isDiscarded && binary && binary->isAssignmentOp()) {
      find(binary->getRHS(), false);
      auto* name = dyn_cast<DeclRefExpr>(binary->getLHS()->IgnoreParens());
      bool isFirst = name && binary->getOpcode() == BO_Assign && !uses.count(name->getDecl());
      Uses* target = enter(binary->getLHS());
      target->updated = binary->getExprLoc();
      target->assignedFirst |= isFirst;
    } else if (isDiscarded && unary && unary->isIncrementDecrementOp()) {
      enter(unary->getSubExpr())->updated = unary->getExprLoc();
    } else if (auto* call = dyn_cast<CallExpr>(value); call && isDiscarded) {
      findInDiscardedCall(call);
    } else if (auto* full = dyn_cast<ExprWithCleanups>(value)) {
      find(full->getSubExpr(), isDiscarded);
    } else {
      Uses* whole = enter(value);
      (seenAs.isConstQualified() ? whole->read : whole->exposed) = true;
    }
  }

  // `atomicAdd(&count, 1);`
  void findInDiscardedCall(const CallExpr* call) {
    for (const Stmt* child : call->children()) {
      auto* address = dyn_cast_or_null<UnaryOperator>(child);
      if (address && address->getOpcode() == UO_AddrOf && address->getSubExpr()->getType()->isArithmeticType())
        enter(address->getSubExpr())->updated = address->getExprLoc();
      else
        find(child, false);
    }
  }

  void findInStatement(const Stmt* node) {
    if (!node) return;
    auto* branch = dyn_cast<IfStmt>(node);
    for (const Stmt* child : node->children()) {
      bool isConstexprArm =
          branch && branch->isConstexpr() && (child == branch->getThen() || child == branch->getElse());
      constexprDepth += isConstexprArm;
      // A condition is never a bare assignment, since it is converted to bool.
      find(child, !isa<ReturnStmt, DeclStmt>(node));
      constexprDepth -= isConstexprArm;
    }
  }

  llvm::DenseMap<const ValueDecl*, Uses> uses;
  Uses ignored;
  int constexprDepth = 0;
};

StringRef kindOf(const LambdaCapture& capture) {
  switch (capture.getCaptureKind()) {
  case LCK_This: return "this";
  case LCK_StarThis: return "object";
  case LCK_ByRef: return "reference";
  default: return "value";
  }
}

void writeCaptured(Tree& tree, Json& json, const ValueDecl* variable) {
  tree.files.place(json, "declared", variable->getLocation());
  flag(json, "is_reference", variable->getType()->isReferenceType() || isa<BindingDecl>(variable));
  flag(json, "init", variable->isInitCapture());
  if (auto* local = dyn_cast<VarDecl>(variable);
      local && local->getType()->isReferenceType() && local->isLocalVarDecl())
    if (auto* name = dyn_cast_or_null<DeclRefExpr>(local->getInit()))
      if (auto* referent = dyn_cast<VarDecl>(name->getDecl()))
        flag(json, "aliases_global",
             referent->isFileVarDecl() && !referent->getType().isConstQualified() &&
                 !referent->hasAttr<CUDADeviceAttr>() && !referent->hasAttr<CUDAConstantAttr>());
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

// As in `float values[1];`, which may stand for more.
bool endsInShortArray(const CXXRecordDecl* record) {
  const FieldDecl* last = nullptr;
  for (const FieldDecl* field : record->fields()) last = field;
  auto* array = last ? record->getASTContext().getAsConstantArrayType(last->getType()) : nullptr;
  return record->hasFlexibleArrayMember() || (array && array->getZExtSize() <= 1);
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
    flag(json, "ends_in_short_array", endsInShortArray(record));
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
    tree.files.place(json, "place", capture.getLocation());
    flag(json, "explicit", capture.isExplicit());
    if (variable) writeCaptured(tree, json, variable);
    writeCapturedType(tree, json, capture.getCaptureKind() == LCK_This ? type->getPointeeType() : type);
    Uses use = uses[variable];
    flag(json, "read", use.read);
    flag(json, "assigned_first", use.assignedFirst);
    flag(json, "used_as_pointer", use.usedAsPointer);
    flag(json, "exposed", use.exposed);
    flag(json, "first_in_constexpr_if", use.firstInConstexprIf);
    if (use.updated.isValid()) tree.files.place(json, "updated", use.updated);
  });
}

// `template <class U> void S<U>::f()`, where `S` has a member alias `U` for another type.
bool aliasHidesParameter(const FunctionDecl* function, const FunctionDecl* pattern) {
  auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(function->getDeclContext());
  if (!instance || pattern->getNumTemplateParameterLists() != 1) return false;
  for (auto [parameter, argument] :
       llvm::zip(*pattern->getTemplateParameterList(0), instance->getTemplateArgs().asArray()))
    if (auto* alias = instance->lookup(parameter->getDeclName()).find_first<TypedefNameDecl>())
      if (argument.getKind() == TemplateArgument::Type &&
          !ASTContext::hasSameType(alias->getUnderlyingType(), argument.getAsType()))
        return true;
  return false;
}

void writeEnclosingFunction(Tree& tree, Json& json, const FunctionDecl* function) {
  auto isHidden = [](const Decl* member) {
    return member->getAccess() == AS_private || member->getAccess() == AS_protected;
  };
  flag(json, "special_member", isa<CXXConstructorDecl, CXXDestructorDecl>(function));
  flag(json, "non_public", isHidden(function));
  flag(json, "deduced_result", function->getDeclaredReturnType()->getContainedDeducedType());
  bool nonPublicClass = false, unnamedClass = false, localClass = false;
  for (auto* outer = dyn_cast<CXXRecordDecl>(function->getParent()); outer;
       outer = dyn_cast<CXXRecordDecl>(outer->getParent())) {
    nonPublicClass |= isHidden(outer);
    unnamedClass |= !outer->hasNameForLinkage();
    localClass |= outer->isLocalClass() != nullptr;
  }
  flag(json, "non_public_class", nonPublicClass);
  flag(json, "unnamed_class", unnamedClass);
  flag(json, "local_class", localClass);
  const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  if (!pattern) return;
  flag(json, "alias_hides_parameter", aliasHidesParameter(function, pattern));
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
  tree.files.place(json, "place", lambda->getBeginLoc());
  if (lambda->getCaptureDefault() != LCD_None)
    tree.files.place(json, "default_capture", lambda->getCaptureDefaultLoc());
  flag(json, "introducer_in_macro", lambda->getBeginLoc().isMacroID());
  flag(json, "may_capture_object", tree.context.getLangOpts().CPlusPlus17);
  writeDeclarator(tree, json, lambda);
  writeCaptures(tree, json, lambda);
  writeSurroundings(tree, json, lambda->getLambdaClass());
}

} // namespace hipcheck
