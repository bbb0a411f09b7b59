// Objects built in place, and calls.
#include "lowering.h"

#include <clang/Basic/Builtins.h>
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
  if (!variable->hasLocalStorage()) return;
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

void Lowering::declareConstant(const VarDecl* variable) {
  const APValue* constant = variable->getEvaluatedValue();
  if (variable->hasLocalStorage() && constant && constant->isInt())
    store(addressOf(variable, {}), Operand::integer(constant->getInt().extOrTrunc(64).getExtValue()),
          variable->getType(), {});
}

void Lowering::initialize(const CXXCtorInitializer* initializer) {
  Operand object{Operand::This};
  QualType type = initializer->getInit()->getType();
  if (initializer->isBaseInitializer())
    object =
        baseOf(object, cast<CXXMethodDecl>(function)->getParent(), initializer->getBaseClass()->getAsCXXRecordDecl());
  if (const FieldDecl* field = initializer->getAnyMember()) {
    if (field->isBitField()) return;
    const ValueDecl* path =
        initializer->isIndirectMemberInitializer() ? cast<ValueDecl>(initializer->getIndirectMember()) : field;
    object = object + context.getFieldOffset(path) / context.getCharWidth();
    type = field->getType();
  }
  into(object, type, initializer->getInit());
}

void Lowering::setVtable(const CXXConstructorDecl* constructor) {
  store({Operand::This}, symbol(constructor->getParent()), context.VoidPtrTy, constructor->getLocation());
}

void Lowering::leave(const ReturnStmt* exit) {
  const Expr* result = exit->getRetValue();
  if (!result) return;
  if (function->getReturnType()->isRecordType()) return into({Operand::Result}, function->getReturnType(), result);
  give(result);
}

void Lowering::give(const Expr* result) {
  Operand returned = value(result);
  emit(Operation::Return, {}, returned);
}

void Lowering::destroy(Operand object, const CXXDestructorDecl* destructor, SourceLocation location) {
  if (destructor && !destructor->isTrivial()) call(symbol(destructor), object, {}, location);
}

void Lowering::copy(Operand to, Operand from, QualType type, SourceLocation location) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!tree.sizeOf(type) || (record && record->isEmpty())) return;
  emit(Operation::Copy, location, to, from).size = context.getTypeInfoDataSizeInChars(type).Width.getQuantity();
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
    emit(Operation::Zero, {}, object).size = tree.sizeOf(type);
  } else if (auto* list = dyn_cast<CXXStdInitializerListExpr>(initializer)) {
    store(object, value(list->getSubExpr()), context.VoidPtrTy, location);
  } else if (auto* loop = dyn_cast<ArrayInitLoopExpr>(initializer)) {
    copy(object, value(loop->getCommonExpr()), type, location);
  } else if (auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(initializer)) {
    SmallVector<Operand, 0> forwarded;
    for (unsigned index = 0; index < function->getNumParams(); ++index)
      forwarded.push_back({Operand::Parameter, index});
    this->call(symbol(inherited->getConstructor()), object, {}, location).arguments = forwarded;
  } else {
    auto* cast = dyn_cast<CastExpr>(initializer);
    copy(object,
         cast                              ? value(cast->getSubExpr())
         : isa<StringLiteral>(initializer) ? Operand{}
                                           : Visit(initializer),
         type, location);
  }
}

void Lowering::buildList(Operand object, QualType type, ArrayRef<const Expr*> elements, const FieldDecl* unionField,
                         bool hasFiller) {
  if (const ArrayType* array = context.getAsArrayType(type)) {
    QualType element = array->getElementType();
    // A table of numbers holds no address.
    if (element->isArithmeticType()) return copy(object, {}, type, {});
    int64_t stride = tree.sizeOf(element);
    if (hasFiller && element->isRecordType()) copy(object, {}, type, {});
    for (auto [index, initializer] : llvm::enumerate(elements)) into(object + index * stride, element, initializer);
    return;
  }
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || record->isInvalidDecl()) return;
  auto next = [&](Operand part, QualType partType) {
    if (elements.empty()) return;
    const Expr* initializer = elements.consume_front();
    llvm::SaveAndRestore self(aggregate, isa_and_nonnull<CXXDefaultInitExpr>(initializer) ? object : aggregate);
    into(part, partType, initializer);
  };
  if (unionField) return next(object, unionField->getType());
  for (const CXXBaseSpecifier& base : record->bases())
    next(baseOf(object, record, base.getType()->getAsCXXRecordDecl()), base.getType());
  for (const FieldDecl* field : record->fields())
    if (!field->isUnnamedBitField())
      next(fieldOf(object, field), field->isBitField() ? context.FloatTy : field->getType());
}

void Lowering::buildClosure(Operand object, const LambdaExpr* lambda) {
  const CXXRecordDecl* closure = lambda->getLambdaClass();
  for (auto [field, initializer] : llvm::zip(closure->fields(), lambda->capture_inits())) {
    if (!initializer) continue;
    into(fieldOf(object, field), field->getType(), initializer);
    if (!field->getType()->hasPointerRepresentation()) continue;
    Operation& capture = block->operations.back();
    capture.closure = closure;
    capture.capture = field->getFieldIndex();
    capture.location = lambda->getBeginLoc();
  }
}

void Lowering::construct(Operand object, const CXXConstructExpr* construction) {
  const CXXConstructorDecl* constructor = construction->getConstructor();
  QualType type = construction->getType();
  SourceLocation location = construction->getLocation();
  if (construction->requiresZeroInitialization() && !constructor->getParent()->isEmpty())
    emit(Operation::Zero, {}, object).size = tree.sizeOf(type);
  bool copies = constructor->isCopyOrMoveConstructor() && (constructor->isTrivial() || construction->isElidable());
  if (copies) return copy(object, value(construction->getArg(0)), type, location);
  if (constructor->isTrivial()) return;
  if (type->isArrayType()) object = advance(object, {}, tree.sizeOf(context.getBaseElementType(type)));
  call(symbol(constructor), object, {construction->getArgs(), construction->getNumArgs()}, location);
}

Operation& Lowering::call(Operand callee, Operand object, ArrayRef<const Expr*> arguments, SourceLocation location) {
  SmallVector<Operand, 0> operands;
  for (const Expr* argument : arguments) operands.push_back(value(argument));
  Operation& operation = emit(Operation::Call, location, callee, object);
  operation.arguments = std::move(operands);
  return operation;
}

Operand Lowering::lowerCall(const CallExpr* expression, Operand result) {
  if (yieldsItsArgument(expression)) return value(expression->getArg(0));
  if (expression->getBuiltinCallee() == Builtin::BI__builtin_is_constant_evaluated) return Operand::integer(0);
  if (expression->isUnevaluatedBuiltinCall(context) ||
      isa<CXXPseudoDestructorExpr>(expression->getCallee()->IgnoreParens()))
    return {};

  ArrayRef<const Expr*> arguments(expression->getArgs(), expression->getNumArgs());
  const FunctionDecl* callee = expression->getDirectCallee();
  auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  auto* access = dyn_cast<MemberExpr>(expression->getCallee()->IgnoreParens());
  const Expr* object = nullptr;
  if (auto* memberCall = dyn_cast<CXXMemberCallExpr>(expression))
    object = memberCall->getImplicitObjectArgument();
  else if (method && isa<CXXOperatorCallExpr>(expression) && !method->isExplicitObjectMemberFunction())
    object = arguments.consume_front();
  Operand self = value(object);
  SourceLocation location = locationOf(expression);
  if (method && method->isTrivial()) {
    if (!arguments.empty()) copy(self, value(arguments[0]), method->getFunctionObjectParameterType(), location);
    return self;
  }

  Operation::Kind kind = isa<CUDAKernelCallExpr>(expression) ? Operation::Launch : Operation::Call;
  if (method && method->isVirtual()) {
    const CXXMethodDecl* target = staticTarget(method, object, access && access->hasQualifier());
    // An overrider in another class would need `this` adjusted.
    if (target != method) kind = Operation::VirtualCall;
    if (target && target != method) callee = nullptr;
  }
  Operand named = callee ? symbol(callee) : method ? Operand{} : value(expression->getCallee());
  Operation& operation = call(named, self, arguments, location);
  operation.kind = kind == Operation::VirtualCall && !callee ? Operation::Call : kind;
  if (auto* literal = arguments.empty() ? nullptr : dyn_cast<StringLiteral>(arguments[0]->IgnoreParenImpCasts()))
    if (callee && callee->isVariadic() && literal->isOrdinary()) operation.format = literal->getString();
  operation.result = result;
  operation.size = result.kind ? tree.sizeOf(expression->getType()) : 0;
  return define(operation);
}

Operand Lowering::VisitCXXNewExpr(const CXXNewExpr* allocation) {
  const FunctionDecl* allocator = allocation->getOperatorNew();
  Operand object;
  if (allocator->isReservedGlobalPlacementOperator()) {
    object = value(allocation->getPlacementArg(0));
  } else {
    Operation& allocate = call(symbol(allocator), {}, SmallVector<const Expr*>(allocation->placement_arguments()),
                               allocation->getBeginLoc());
    allocate.arguments.insert(allocate.arguments.begin(), allocation->passAlignment() ? 2 : 1, Operand{});
    object = define(allocate);
  }
  if (const Expr* initializer = allocation->getInitializer())
    into(object, allocation->isArray() ? initializer->getType() : allocation->getAllocatedType(), initializer);
  return object;
}

Operand Lowering::VisitCXXDeleteExpr(const CXXDeleteExpr* deletion) {
  const CXXRecordDecl* record =
      deletion->getDestroyedType().isNull() ? nullptr : deletion->getDestroyedType()->getAsCXXRecordDecl();
  const CXXDestructorDecl* destructor = record && record->hasDefinition() ? record->getDestructor() : nullptr;
  Operand object = value(deletion->getArgument());
  if (destructor && destructor->isVirtual()) {
    call(symbol(destructor), object, {}, deletion->getBeginLoc()).kind = Operation::VirtualCall;
  } else if (deletion->getOperatorDelete()) {
    destroy(object, destructor, deletion->getBeginLoc());
    call(symbol(deletion->getOperatorDelete()), {}, deletion->getArgument(), deletion->getBeginLoc());
  }
  return {};
}

} // namespace hipcheck
