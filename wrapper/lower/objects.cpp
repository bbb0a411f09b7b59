// Variables, and objects built in place.
#include "lowering.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace hipcheck {

bool Lowering::isObject(const Expr* expression) {
  return expression->isPRValue() && (expression->getType()->isRecordType() || expression->getType()->isArrayType());
}

const Expr* Lowering::builder(const Expr* wrapper) {
  if (auto* parentheses = dyn_cast<ParenExpr>(wrapper)) return parentheses->getSubExpr();
  if (auto* full = dyn_cast<FullExpr>(wrapper)) return full->getSubExpr();
  if (auto* temporary = dyn_cast<CXXBindTemporaryExpr>(wrapper)) return temporary->getSubExpr();
  if (auto* literal = dyn_cast<CompoundLiteralExpr>(wrapper)) return literal->getInitializer();
  if (auto* cast = dyn_cast<CastExpr>(wrapper); cast && isObject(cast->getSubExpr())) return cast->getSubExpr();
  if (auto* list = dyn_cast<InitListExpr>(wrapper); list && list->isTransparent()) return list->getInit(0);
  return nullptr;
}

void Lowering::declare(const VarDecl* variable) {
  if (!variable->hasLocalStorage()) return declareStatic(variable);
  if (variable->getType()->isReferenceType()) {
    Operand referent = value(variable->getInit());
    slots[variable] = referent;
  } else {
    into(addressOf(variable, {}), variable->getType(), variable->getInit());
  }
  if (auto* decomposition = dyn_cast<DecompositionDecl>(variable))
    for (const BindingDecl* binding : decomposition->flat_bindings())
      if (const VarDecl* holder = binding->getHoldingVar(); holder && !slots.count(holder)) declare(holder);
}

// The graph evaluates a scalar's initializer, and leaves an object's to be built.
void Lowering::declareStatic(const VarDecl* variable) {
  if (!variable->getType()->isRecordType() || !variable->hasInit() || variable->hasConstantInitialization()) return;
  initializeGlobal(variable, variable->getInit());
  // Earlier calls may have changed it since.
  copy(symbol(variable), Operand(), variable->getType(), variable->getLocation());
}

void Lowering::initializeGlobal(const VarDecl* variable, const Expr* initializer) {
  into(symbol(variable), variable->getType(), initializer);
}

void Lowering::declareConstant(const VarDecl* variable) {
  const APValue* constant = variable->getEvaluatedValue();
  if (!variable->hasLocalStorage() || !constant) return;
  Operand number = constant->isInt() ? Operand::integer(constant->getInt()) : evaluate(variable->getInit());
  store(addressOf(variable, {}), number, variable->getType(), {});
}

void Lowering::initialize(const CXXCtorInitializer* initializer) {
  Operand object{HC_THIS};
  QualType type = initializer->getInit()->getType();
  if (initializer->isBaseInitializer())
    object =
        baseOf(object, cast<CXXMethodDecl>(function)->getParent(), initializer->getBaseClass()->getAsCXXRecordDecl());
  if (const FieldDecl* field = initializer->getAnyMember()) {
    const ValueDecl* path =
        initializer->isIndirectMemberInitializer() ? cast<ValueDecl>(initializer->getIndirectMember()) : field;
    object = object + context.getFieldOffset(path) / context.getCharWidth();
    object.field = tree.fields.number({field, object.field});
    type = field->getType();
  }
  into(object, type, initializer->getInit());
}

void Lowering::setVtable(const CXXConstructorDecl* constructor) {
  store({HC_THIS}, symbol(constructor->getParent()), context.VoidPtrTy, constructor->getLocation());
}

void Lowering::leave(const ReturnStmt* exit) {
  const Expr* result = exit->getRetValue();
  if (!result) return;
  if (function->getReturnType()->isRecordType()) return into({HC_RESULT}, function->getReturnType(), result);
  setResult(result);
}

void Lowering::setResult(const Expr* result) {
  Operand returned = value(result);
  emit(HC_SET_RESULT, {}).value = returned;
}

void Lowering::into(Operand object, QualType type, const Expr* initializer) {
  if (!initializer || isa<NoInitExpr>(initializer)) return;
  if (type->isRecordType() || type->isArrayType()) return build(object, initializer);
  store(object, value(initializer), type, initializer->getExprLoc());
}

void Lowering::build(Operand object, const Expr* initializer) {
  QualType type = initializer->getType();
  SourceLocation location = initializer->getExprLoc();
  if (auto lowered = values.find(initializer); lowered != values.end())
    return copy(object, lowered->second, type, location);
  if (const Expr* inner = builder(initializer)) return build(object, inner);
  if (auto* construction = dyn_cast<CXXConstructExpr>(initializer)) return construct(object, construction);
  if (auto* lambda = dyn_cast<LambdaExpr>(initializer)) return buildClosure(object, lambda);
  if (auto* list = dyn_cast<InitListExpr>(initializer))
    return buildList(object, type, list->inits(), list->getInitializedFieldInUnion(), list->hasArrayFiller());
  if (auto* list = dyn_cast<CXXParenListInitExpr>(initializer))
    return buildList(object, type, list->getInitExprs(), list->getInitializedFieldInUnion(), list->getArrayFiller());
  auto* defaultMember = dyn_cast<CXXDefaultInitExpr>(initializer);
  auto* defaultArgument = dyn_cast<CXXDefaultArgExpr>(initializer);
  if (defaultMember || defaultArgument) {
    afresh([&] { return build(object, defaultMember ? defaultMember->getExpr() : defaultArgument->getExpr()), true; });
  } else if (auto* call = dyn_cast<CallExpr>(initializer)) {
    lowerCall(call, object);
  } else if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(initializer)) {
    zero(object, type);
  } else if (auto* list = dyn_cast<CXXStdInitializerListExpr>(initializer)) {
    store(object, value(list->getSubExpr()), context.VoidPtrTy, location);
  } else if (auto* loop = dyn_cast<ArrayInitLoopExpr>(initializer)) {
    copy(object, value(loop->getCommonExpr()), type, location);
  } else if (auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(initializer)) {
    SmallVector<Operand> forwarded;
    for (unsigned index = 0; index < function->getNumParams(); ++index) forwarded.push_back({HC_PARAMETER, index});
    this->call(symbol(inherited->getConstructor()), object, forwarded, location);
  } else {
    auto* cast = dyn_cast<CastExpr>(initializer);
    copy(object,
         cast                              ? value(cast->getSubExpr())
         : isa<StringLiteral>(initializer) ? Operand()
                                           : Visit(initializer),
         type, location);
  }
}

void Lowering::buildArray(Operand object, QualType type, ArrayRef<const Expr*> elements, bool hasFiller) {
  QualType element = context.getAsArrayType(type)->getElementType();
  if (element->isArithmeticType()) {
    hc_operands numbers = lowered.keep(valuesOf(elements));
    hc_instruction& table = emit(HC_TABLE, {});
    table.address = object;
    table.type = typeOf(element);
    table.size = tree.sizeOf(type);
    table.elements = numbers;
    return;
  }
  int64_t stride = tree.sizeOf(element);
  if (hasFiller && element->isRecordType()) copy(object, {}, type, {});
  for (auto [index, initializer] : llvm::enumerate(elements)) into(object + index * stride, element, initializer);
}

void Lowering::buildList(Operand object, QualType type, ArrayRef<const Expr*> elements, const FieldDecl* unionField,
                         bool hasFiller) {
  if (type->isArrayType()) return buildArray(object, type, elements, hasFiller);
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || record->isInvalidDecl()) return;
  auto next = [&](Operand part, QualType partType) {
    if (elements.empty()) return;
    const Expr* initializer = elements.consume_front();
    llvm::SaveAndRestore self(aggregate, isa_and_nonnull<CXXDefaultInitExpr>(initializer) ? object : aggregate);
    into(part, partType, initializer);
  };
  if (unionField) return next(fieldOf(object, unionField), unionField->getType());
  for (const CXXBaseSpecifier& base : record->bases())
    next(baseOf(object, record, base.getType()->getAsCXXRecordDecl()), base.getType());
  for (const FieldDecl* field : record->fields())
    if (!field->isUnnamedBitField()) next(fieldOf(object, field), field->getType());
}

void Lowering::buildClosure(Operand object, const LambdaExpr* lambda) {
  const CXXRecordDecl* closure = lambda->getLambdaClass();
  for (auto [field, initializer] : llvm::zip(closure->fields(), lambda->capture_inits())) {
    if (!initializer) continue;
    into(fieldOf(object, field), field->getType(), initializer);
    if (!field->getType()->hasPointerRepresentation()) continue;
    markCapture(field);
    lowered.instructions.back().location = tree.files.locate(lambda->getBeginLoc());
  }
}

void Lowering::construct(Operand object, const CXXConstructExpr* construction) {
  const CXXConstructorDecl* constructor = construction->getConstructor();
  QualType type = construction->getType();
  SourceLocation location = construction->getLocation();
  if (construction->requiresZeroInitialization() && !constructor->getParent()->isEmpty()) zero(object, type);
  bool copies = constructor->isCopyOrMoveConstructor() && (constructor->isTrivial() || construction->isElidable());
  if (copies) return copy(object, value(construction->getArg(0)), type, location);
  if (constructor->isTrivial()) return;
  if (type->isArrayType()) object = offset(object, {}, tree.sizeOf(context.getBaseElementType(type)));
  call(symbol(constructor), object, valuesOf({construction->getArgs(), construction->getNumArgs()}), location);
}

} // namespace hipcheck
