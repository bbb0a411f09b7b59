// Walks a definition's statements for what they refer to when they run. It follows Clang's code generation, not
// Sema: what is folded to a constant, or stands in a branch that is, is reported as dead.
#include "references.h"

#include <clang/AST/Attr.h>
#include <clang/AST/StmtVisitor.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace hipcheck {
namespace {

bool hasLabel(const Stmt* node) {
  return node &&
         (isa<LabelStmt, SwitchCase>(node) || (!isa<SwitchStmt>(node) && llvm::any_of(node->children(), hasLabel)));
}

struct Construct {
  StringRef kind;
  SourceLocation location;
  bool dead;
};

class Walker : public ConstStmtVisitor<Walker>, public References {
public:
  Walker(Tree& tree, const NamedDecl* symbol)
      : References(tree), comparables(tree), isUsers(!tree.files.isSystem(symbol->getLocation())) {}

  void walkFunction(const FunctionDecl* function) {
    if (isUsers) {
      comparables.seeType(function->getReturnType(), function->getLocation());
      for (const ParmVarDecl* parameter : function->parameters()) comparables.see(parameter);
    }
    auto* method = dyn_cast<CXXMethodDecl>(function);
    if (auto* constructor = dyn_cast<CXXConstructorDecl>(function)) walkInitializers(constructor);
    if (method && method->isLambdaStaticInvoker()) return referToInvoked(method);
    walk(function->getBody());
    if (auto* destructor = dyn_cast<CXXDestructorDecl>(function)) destroyParts(destructor);
  }

  void walkVariable(const VarDecl* variable) {
    if (isUsers) comparables.see(variable);
    if (variable->getType()->isVariablyModifiedType()) walkBounds(variable);
    if (variable->hasAttr<CUDASharedAttr>()) return;
    // No constructor or destructor runs for a variable of the device. Clang checks that they are empty.
    bool isImage = variable->hasGlobalStorage() && !context.getLangOpts().GPUAllowDeviceInit &&
                   (hasWritten<CUDADeviceAttr>(variable) || hasWritten<CUDAConstantAttr>(variable));
    auto* construction = dyn_cast_or_null<CXXConstructExpr>(variable->getInit());
    if (const APValue* value = foldedValue(variable)) {
      walkUnless(true, variable->getInit());
      referToValue(*value, variable->getType(), variable->getInit()->getExprLoc());
    } else if (!isImage || !construction || construction->getNumArgs()) {
      walkInto(variable->getInit());
    }
    if (!isImage && !variable->isNoDestroy(context)) destroy(variable->getType(), variable->getLocation());
    if (auto* decomposition = dyn_cast<DecompositionDecl>(variable))
      for (const BindingDecl* binding : decomposition->flat_bindings())
        if (const VarDecl* holder = binding->getHoldingVar()) walkVariable(holder);
  }

  void write(Json& json) {
    writeReferences(json, isUsers ? &comparables : nullptr);
    objects(json, "constructs", constructs, [&](const Construct& construct) {
      json.attribute("kind", construct.kind);
      tree.files.locate(json, "location", construct.location);
      flag(json, "dead", construct.dead);
    });
    objects(json, "closures", lambdas, [&](const LambdaExpr* lambda) {
      writeClosure(tree, json, lambda);
      flag(json, "is_argument", lambdaArguments.count(lambda));
    });
    if (isUsers) comparables.write(json);
  }

  void VisitStmt(const Stmt* node) {
    for (const Stmt* child : node->children()) walk(child);
  }

  void VisitCompoundStmt(const CompoundStmt* block) {
    llvm::SaveAndRestore outer(dead);
    for (const Stmt* statement : block->body()) {
      if (dead && hasLabel(statement)) dead = outer.get();
      walk(statement);
      dead |= isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(statement);
    }
  }

  void VisitDeclStmt(const DeclStmt* statement) {
    if (auto* assertion = dyn_cast<StaticAssertDecl>(*statement->decl_begin()); assertion && isUsers)
      comparables.seeAll(assertion->getAssertExpr());
    for (const Decl* declaration : statement->decls()) {
      if (auto* variable = dyn_cast<VarDecl>(declaration); variable && !variable->hasExternalStorage()) {
        if (variable->getTLSKind()) note("thread_local", variable->getLocation());
        walkVariable(variable);
      } else if (auto* local = dyn_cast<CXXRecordDecl>(declaration)) {
        for (const CXXMethodDecl* method : local->methods())
          if (method->isUserProvided() && method->hasBody()) refer(method, method->getLocation(), "definition");
      }
    }
  }

  void VisitIfStmt(const IfStmt* branch) {
    if (branch->isConsteval()) return walk(branch->isNegatedConsteval() ? branch->getThen() : branch->getElse());
    walk(branch->getInit());
    walk(branch->getConditionVariableDeclStmt());
    std::optional<bool> known = fold(branch->getCond());
    walkUnless(known.has_value(), branch->getCond());
    for (auto [arm, when] : {std::pair(branch->getThen(), true), std::pair(branch->getElse(), false)})
      if (!branch->isConstexpr() || known != !when) walkUnless(known == !when && !hasLabel(arm), arm);
  }

  void VisitAbstractConditionalOperator(const AbstractConditionalOperator* choice) {
    if (auto* binary = dyn_cast<BinaryConditionalOperator>(choice)) walk(binary->getCommon());
    std::optional<bool> known = fold(choice->getCond());
    walkUnless(known.has_value(), choice->getCond());
    walkUnless(known == false, choice->getTrueExpr());
    walkUnless(known == true, choice->getFalseExpr());
  }

  void VisitBinaryOperator(const BinaryOperator* operation) {
    if (operation->isAssignmentOp()) use(wholeOf(operation->getLHS()), "written");
    if (!operation->isLogicalOp()) return VisitStmt(operation);
    std::optional<bool> known = fold(operation->getLHS());
    walkUnless(known.has_value(), operation->getLHS());
    walkUnless(known == (operation->getOpcode() == BO_LOr), operation->getRHS());
  }

  void VisitArraySubscriptExpr(const ArraySubscriptExpr* element) {
    if (auto* array = wholeOf(element); array && isUsers && isa<VarDecl>(array->getDecl()))
      if (cast<VarDecl>(array->getDecl())->hasGlobalStorage() && !fold(element->getIdx())) use(array, "indexed");
    VisitStmt(element);
  }

  void VisitImplicitCastExpr(const ImplicitCastExpr* cast) {
    auto* name = dyn_cast<DeclRefExpr>(cast->getSubExpr()->IgnoreParens());
    if (name && cast->getCastKind() == CK_LValueToRValue && name->getType()->isPointerType()) use(name, "read");
    walk(cast->getSubExpr());
  }

  void VisitDeclRefExpr(const DeclRefExpr* name) {
    referToNamed(name->getDecl(), name->getLocation(), name->isNonOdrUse(), usages.lookup(name));
  }

  void VisitMemberExpr(const MemberExpr* access) {
    walk(access->getBase());
    referToNamed(access->getMemberDecl(), access->getMemberLoc(), access->isNonOdrUse(), {});
  }

  void VisitCallExpr(const CallExpr* call) {
    if (call->isUnevaluatedBuiltinCall(context)) return;
    const FunctionDecl* callee = call->getDirectCallee();
    auto* launch = dyn_cast<CUDAKernelCallExpr>(call);
    if (launch && launch->getConfig())
      for (const Expr* argument : launch->getConfig()->arguments()) walk(argument);
    if (!callee) {
      walk(call->getCallee());
    } else if (!yieldsItsArgument(call)) {
      referToCallee(call, callee, launch ? "launch" : "call");
    }
    for (const Expr* argument : call->arguments()) {
      if (callee && argument->isLValue())
        use(dyn_cast<DeclRefExpr>(argument->IgnoreParenImpCasts()),
            callee->isConstexpr() ? "bound_for_constexpr" : "bound");
      if (auto* lambda = dyn_cast<LambdaExpr>(argument->IgnoreUnlessSpelledInSource())) lambdaArguments.insert(lambda);
      walk(argument);
    }
  }

  void VisitCXXConstructExpr(const CXXConstructExpr* construction) {
    if (construction->isElidable() && construction->getNumArgs()) {
      auto* source = dyn_cast<MaterializeTemporaryExpr>(construction->getArg(0));
      return walkInto(source ? source->getSubExpr() : construction->getArg(0));
    }
    refer(construction->getConstructor(), construction->getLocation(), "call");
    VisitStmt(construction);
  }

  void VisitCXXInheritedCtorInitExpr(const CXXInheritedCtorInitExpr* construction) {
    refer(construction->getConstructor(), construction->getLocation(), "call");
  }

  void VisitCXXBindTemporaryExpr(const CXXBindTemporaryExpr* temporary) {
    walk(temporary->getSubExpr());
    destroy(temporary->getType(), temporary->getExprLoc());
  }

  void VisitCXXNewExpr(const CXXNewExpr* allocation) {
    if (const FunctionDecl* allocator = allocation->getOperatorNew(); !allocator->isReservedGlobalPlacementOperator())
      refer(allocator, allocation->getBeginLoc(), "call");
    for (const Stmt* child : allocation->children())
      child == allocation->getInitializer() ? walkInto(allocation->getInitializer()) : walk(child);
  }

  void VisitCXXDeleteExpr(const CXXDeleteExpr* deletion) {
    walk(deletion->getArgument());
    const CXXDestructorDecl* destructor = destructorOf(deletion->getDestroyedType());
    if (destructor && destructor->isVirtual() && !deletion->isArrayForm() &&
        !staticTarget(destructor, deletion->getArgument(), false))
      return refer(destructor, deletion->getBeginLoc(), "virtual_call");
    destroy(deletion->getDestroyedType(), deletion->getBeginLoc());
    refer(deletion->getOperatorDelete(), deletion->getBeginLoc(), "call");
  }

  void VisitLambdaExpr(const LambdaExpr* lambda) {
    lambdas.insert(lambda);
    for (const Expr* initializer : lambda->capture_inits()) walkInto(initializer);
    if (!lambda->isGenericLambda()) refer(lambda->getCallOperator(), lambda->getBeginLoc(), "definition");
  }

  void VisitInitListExpr(const InitListExpr* list) {
    for (const Expr* element : list->inits()) walkInto(element);
    walkInto(list->getArrayFiller());
  }

  void VisitArrayInitLoopExpr(const ArrayInitLoopExpr* loop) {
    walk(loop->getCommonExpr()->getSourceExpr());
    walkInto(loop->getSubExpr());
  }

  void VisitPseudoObjectExpr(const PseudoObjectExpr* property) {
    for (const Expr* step : property->semantics())
      if (!isa<OpaqueValueExpr>(step)) walk(step);
  }

  void VisitConstantExpr(const ConstantExpr* constant) {
    if (!constant->isImmediateInvocation()) walkUnless(constant->hasAPValueResult(), constant->getSubExpr());
  }

  void VisitCXXTypeidExpr(const CXXTypeidExpr* query) {
    note("typeid", query->getBeginLoc());
    if (query->isPotentiallyEvaluated()) VisitStmt(query);
  }

  void VisitCXXDynamicCastExpr(const CXXDynamicCastExpr* cast) {
    if (cast->getCastKind() == CK_Dynamic) note("dynamic_cast", cast->getBeginLoc());
    VisitStmt(cast);
  }

  void VisitCapturedStmt(const CapturedStmt* region) { walk(region->getCapturedStmt()); }
  void VisitReturnStmt(const ReturnStmt* exit) { walkInto(exit->getRetValue()); }
  void VisitCXXDefaultArgExpr(const CXXDefaultArgExpr* use) { walk(use->getExpr()); }
  void VisitCXXDefaultInitExpr(const CXXDefaultInitExpr* use) { walkInto(use->getExpr()); }
  void VisitChooseExpr(const ChooseExpr* choice) { walk(choice->getChosenSubExpr()); }
  void VisitGenericSelectionExpr(const GenericSelectionExpr* choice) { walk(choice->getResultExpr()); }
  void VisitUnaryExprOrTypeTraitExpr(const UnaryExprOrTypeTraitExpr*) {}
  void VisitCXXNoexceptExpr(const CXXNoexceptExpr*) {}
  void VisitCXXThrowExpr(const CXXThrowExpr* node) { noteAndWalk("throw", node); }
  void VisitCXXTryStmt(const CXXTryStmt* node) { noteAndWalk("try", node); }
  void VisitVAArgExpr(const VAArgExpr* node) { noteAndWalk("va_arg", node); }

private:
  void walk(const Stmt* node) {
    if (!node) return;
    if (isUsers) comparables.see(node);
    Visit(node);
  }

  void walkUnless(bool isDead, const Stmt* node) {
    llvm::SaveAndRestore outer(dead, dead || isDead);
    walk(node);
  }

  // An initializer builds its object in place, so there is no temporary to destroy.
  void walkInto(const Expr* initializer) {
    while (initializer && initializer->isPRValue() && initializer->getType()->isRecordType()) {
      initializer = initializer->IgnoreParens();
      if (auto* full = dyn_cast<ExprWithCleanups>(initializer))
        initializer = full->getSubExpr();
      else if (auto* temporary = dyn_cast<CXXBindTemporaryExpr>(initializer))
        initializer = temporary->getSubExpr();
      else if (auto* cast = dyn_cast<CastExpr>(initializer))
        initializer = cast->getSubExpr();
      else
        break;
    }
    walk(initializer);
  }

  std::optional<bool> fold(const Expr* condition) const {
    Expr::EvalResult result;
    if (condition->isValueDependent() || !condition->EvaluateAsInt(result, context)) return std::nullopt;
    return result.Val.getInt().getBoolValue();
  }

  const APValue* foldedValue(const VarDecl* variable) const {
    const Expr* initializer = variable->getInit();
    if (!initializer || initializer->isValueDependent()) return nullptr;
    QualType type = variable->getType();
    bool mayFold = variable->hasGlobalStorage() || variable->mightBeUsableInConstantExpressions(context) ||
                   ((type->isRecordType() || type->isArrayType()) && type.isPODType(context) &&
                    initializer->isConstantInitializer(context, false));
    return mayFold ? variable->evaluateValue() : nullptr;
  }

  void walkBounds(const VarDecl* variable) {
    if (variable->getType()->isArrayType()) note("variable_length_array", variable->getLocation());
    for (auto* array = context.getAsArrayType(variable->getType()); array;
         array = context.getAsArrayType(array->getElementType()))
      if (auto* varying = dyn_cast<VariableArrayType>(array)) walk(varying->getSizeExpr());
  }

  void walkInitializers(const CXXConstructorDecl* constructor) {
    bool unwinds = context.getLangOpts().CXXExceptions && !context.getLangOpts().CUDAIsDevice;
    for (const CXXCtorInitializer* initializer : constructor->inits()) {
      walkInto(initializer->getInit());
      if (unwinds)
        if (auto* destructor = destructorOf(initializer->getInit()->getType());
            destructor && initializer->getInit()->isPRValue())
          refer(destructor, initializer->getSourceLocation(), "unwind");
    }
    if (constructor->getParent()->isDynamicClass() && !constructor->isDelegatingConstructor())
      refer(constructor->getParent(), constructor->getLocation(), "vtable");
  }

  void referToCallee(const CallExpr* call, const FunctionDecl* callee, StringRef kind) {
    const Expr* named = call->getCallee()->IgnoreParenImpCasts();
    auto* access = dyn_cast<MemberExpr>(named);
    if (access) walk(access->getBase());
    if (isUsers && isa<DeclRefExpr>(named)) comparables.see(named);
    if (auto* method = dyn_cast<CXXMethodDecl>(callee); method && method->isVirtual()) {
      const Expr* object = access ? access->getBase() : isa<CXXOperatorCallExpr>(call) ? call->getArg(0) : nullptr;
      if (auto* target = staticTarget(method, object, access && access->hasQualifier()))
        callee = target;
      else
        kind = "virtual_call";
    }
    refer(callee, locationOf(call), kind, call);
  }

  void use(const DeclRefExpr* name, StringRef usage) {
    if (name && isUsers) usages.try_emplace(name, usage);
  }

  void note(StringRef kind, SourceLocation location) { constructs.push_back({kind, location, dead}); }

  void noteAndWalk(StringRef kind, const Stmt* node) {
    note(kind, node->getBeginLoc());
    VisitStmt(node);
  }

  Comparables comparables;
  bool isUsers;
  std::vector<Construct> constructs;
  llvm::SetVector<const LambdaExpr*> lambdas;
  llvm::DenseSet<const LambdaExpr*> lambdaArguments;
  llvm::DenseMap<const DeclRefExpr*, StringRef> usages;
};

} // namespace

void writeBody(Tree& tree, Json& json, const NamedDecl* symbol) {
  tree.instantiate(symbol);
  auto* function = dyn_cast<FunctionDecl>(symbol);
  auto* variable = dyn_cast<VarDecl>(symbol);
  auto* record = dyn_cast<CXXRecordDecl>(symbol);
  if (variable) variable = variable->getDefinition();
  if (record) record = record->getDefinition();
  const NamedDecl* definition = function && function->hasBody(function) ? function
                                : variable                              ? static_cast<const NamedDecl*>(variable)
                                                                        : record;
  if (!definition || definition->isInvalidDecl()) return json.value(nullptr);

  Walker walker(tree, definition);
  bool required = false;
  bool elsewhere = false;
  if (function) {
    walker.walkFunction(function);
    required = tree.context.DeclMustBeEmitted(function);
    elsewhere = tree.context.GetGVALinkageForFunction(function) == GVA_AvailableExternally &&
                !function->hasAttr<AlwaysInlineAttr>();
  } else if (record) {
    walker.referToOverriders(record);
    const CXXMethodDecl* key = tree.context.getCurrentKeyFunction(record);
    TemplateSpecializationKind kind = record->getTemplateSpecializationKind();
    required = kind == TSK_ExplicitInstantiationDefinition || (key && key->isDefined());
    elsewhere = !required && (key || kind == TSK_ExplicitInstantiationDeclaration);
  } else if (variable->isFileVarDecl()) {
    // A static local belongs to the body of its function.
    walker.walkVariable(variable);
    required = tree.context.DeclMustBeEmitted(variable);
  }
  json.object([&] {
    flag(json, "required", required);
    flag(json, "elsewhere", elsewhere);
    walker.write(json);
  });
}

} // namespace hipcheck
