// Scalars and lvalues.
#include "lowering.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace hipcheck {

Lowering::Lowering(Tree& tree, const FunctionDecl* function)
    : tree(tree), context(tree.context), function(function), lowered(tree.lowered) {
  if (function && isLambdaCallOperator(function))
    cast<CXXMethodDecl>(function)->getParent()->getCaptureFields(captures, capturedThis);
}

void Lowering::enter() {
  for (auto [index, parameter] : llvm::enumerate(function->parameters())) {
    Operand argument(HC_PARAMETER, index);
    // An object passed by value arrives as the address of the caller's copy.
    if (parameter->getType()->isReferenceType() || parameter->getType()->isRecordType())
      slots[parameter] = argument;
    else
      store(addressOf(parameter, {}), argument, parameter->getType(), {});
  }
}

static Operand floating(llvm::APFloat value) {
  bool isInexact = false;
  value.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &isInexact);
  return {HC_FLOAT, 0, value.bitcastToAPInt().getSExtValue()};
}

// Unknown if it is no constant.
Operand Lowering::evaluate(const Expr* expression) {
  if (auto* literal = dyn_cast<IntegerLiteral>(expression))
    return Operand::integer(literal->getValue().getLimitedValue());
  if (auto* literal = dyn_cast<FloatingLiteral>(expression)) return floating(literal->getValue());
  Expr::EvalResult result;
  if (expression->isValueDependent() || !expression->EvaluateAsRValue(result, context) || result.HasSideEffects)
    return {};
  if (result.Val.isInt()) return Operand::integer(result.Val.getInt());
  if (result.Val.isFloat()) return floating(result.Val.getFloat());
  if (!result.Val.isLValue()) return {};
  if (result.Val.isNullPointer()) return Operand::integer(0);
  if (auto* base = result.Val.getLValueBase().dyn_cast<const ValueDecl*>())
    return addressOf(base, expression->getExprLoc()) + result.Val.getLValueOffset().getQuantity();
  auto* literal = dyn_cast_or_null<StringLiteral>(result.Val.getLValueBase().dyn_cast<const Expr*>());
  return literal ? VisitStmt(literal) : Operand();
}

Operand Lowering::known(const Expr* expression) const { return values.lookup(expression->IgnoreParens()); }

Operand Lowering::value(const Expr* expression) {
  if (!expression) return {};
  expression = expression->IgnoreParens();
  if (auto found = values.find(expression); found != values.end()) return found->second;
  Operand result;
  if (!isObject(expression) ||
      isa<AbstractConditionalOperator, BinaryOperator, OpaqueValueExpr, StmtExpr>(expression)) {
    result = Visit(expression);
  } else if (const Expr* inner = builder(expression)) {
    result = value(inner);
  } else {
    result = local(expression->getType(), expression->getExprLoc());
    build(result, expression);
  }
  return values[expression] = result;
}

Operand Lowering::fieldOf(Operand object, const FieldDecl* field) {
  if (field->getParent()->isInvalidDecl()) return {};
  Operand address = object + context.getFieldOffset(field) / context.getCharWidth();
  // A capture has no name to go by.
  if (!field->getParent()->isLambda()) address.field = tree.fields.number({field, object.field});
  return address;
}

Operand Lowering::baseOf(Operand object, const CXXRecordDecl* derived, const CXXRecordDecl* base) const {
  auto isBase = [&](const CXXBaseSpecifier& each) {
    return declaresSameEntity(each.getType()->getAsCXXRecordDecl(), base);
  };
  if (derived->isInvalidDecl() || llvm::any_of(derived->vbases(), isBase)) return {};
  return object + context.getASTRecordLayout(derived).getBaseClassOffset(base).getQuantity();
}

Operand Lowering::captured(const FieldDecl* field, bool isIndirect, SourceLocation location) {
  Operand address = fieldOf({HC_THIS}, field);
  if (!isIndirect) return address;
  Operand referent = load(address, field->getType(), location);
  markCapture(field);
  return referent;
}

Operand Lowering::addressOf(const ValueDecl* named, SourceLocation location) {
  if (const FieldDecl* field = captures.lookup(named))
    return captured(field, field->getType()->isReferenceType(), location);
  if (isa<FunctionDecl>(named)) return symbol(named);
  if (auto* binding = dyn_cast<BindingDecl>(named)) return afresh([&] { return value(binding->getBinding()); });
  auto* variable = dyn_cast<VarDecl>(named);
  if (!variable) return {};
  bool isReference = variable->getType()->isReferenceType();
  if (variable->hasGlobalStorage())
    return isReference ? load(symbol(variable), variable->getType(), location) : symbol(variable);
  auto [slot, isNew] = slots.try_emplace(variable);
  if (isNew && !isReference) slot->second = local(variable->getType(), variable->getLocation(), variable->getName());
  return slot->second;
}

QualType Lowering::slotTypeOf(const AbstractConditionalOperator* choice) const {
  return choice->isPRValue() && choice->getType()->isArithmeticType() ? choice->getType() : context.VoidPtrTy;
}

void Lowering::chooseArm(const AbstractConditionalOperator* choice, Operand value) {
  auto [slot, isNew] = slots.try_emplace(choice);
  if (isNew) slot->second = local(slotTypeOf(choice), choice->getExprLoc());
  store(slot->second, value, slotTypeOf(choice), {});
}

Operand Lowering::VisitAbstractConditionalOperator(const AbstractConditionalOperator* choice) {
  return slots.count(choice) ? load(slots[choice], slotTypeOf(choice), {}) : Operand();
}

Operand Lowering::VisitStmt(const Stmt* node) {
  if (isa<StringLiteral, PredefinedExpr>(node)) {
    auto* literal = dyn_cast<StringLiteral>(node);
    emit(HC_STRING, node->getBeginLoc()).text = text(literal ? literal->getBytes() : "");
    return define();
  }
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, CXXScalarValueInitExpr, ImplicitValueInitExpr>(node))
    return number(0, cast<Expr>(node)->getType());
  if (isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, CXXBoolLiteralExpr, UnaryExprOrTypeTraitExpr,
          SizeOfPackExpr, TypeTraitExpr, OffsetOfExpr>(node))
    return evaluate(cast<Expr>(node));
  if (auto* constant = dyn_cast<ConstantExpr>(node); constant && constant->isPRValue()) return evaluate(constant);
  if (auto* full = dyn_cast<FullExpr>(node)) return value(full->getSubExpr());
  if (auto* opaque = dyn_cast<OpaqueValueExpr>(node)) return value(opaque->getSourceExpr());
  if (auto* property = dyn_cast<PseudoObjectExpr>(node)) return value(property->getResultExpr());
  if (auto* argument = dyn_cast<SubstNonTypeTemplateParmExpr>(node)) return value(argument->getReplacement());
  if (auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(node)) return value(rewritten->getSemanticForm());
  if (auto* lane = dyn_cast<ExtVectorElementExpr>(node)) return value(lane->getBase());
  if (auto* use = dyn_cast<CXXDefaultArgExpr>(node)) return afresh([&] { return value(use->getExpr()); });
  if (auto* use = dyn_cast<CXXDefaultInitExpr>(node)) return afresh([&] { return value(use->getExpr()); });
  if (auto* list = dyn_cast<InitListExpr>(node)) {
    if (list->getNumInits() == 0) return number(0, list->getType());
    return list->getNumInits() == 1 ? value(list->getInit(0)) : Operand();
  }
  if (auto* block = dyn_cast<StmtExpr>(node))
    if (auto* last = dyn_cast_or_null<Expr>(block->getSubStmt()->body_back())) return known(last);
  return {};
}

Operand Lowering::VisitDeclRefExpr(const DeclRefExpr* name) {
  const ValueDecl* named = name->getDecl();
  if (isa<EnumConstantDecl>(named)) {
    Operand constant = evaluate(name);
    if (!tree.watchedNames.contains(named->getName())) return constant;
    hc_instruction& instruction = emit(HC_ENUMERATOR, name->getLocation());
    instruction.text = text(named->getName());
    instruction.value = constant;
    return define();
  }
  if (!name->isNonOdrUse()) return addressOf(named, name->getLocation());
  Expr::EvalResult result;
  if (named->getType()->isReferenceType() && name->EvaluateAsLValue(result, context))
    if (auto* base = result.Val.getLValueBase().dyn_cast<const ValueDecl*>())
      return addressOf(base, name->getLocation()) + result.Val.getLValueOffset().getQuantity();
  return {};
}

Operand Lowering::VisitCXXThisExpr(const CXXThisExpr* self) {
  if (aggregate) return *aggregate;
  if (capturedThis) return captured(capturedThis, capturedThis->getType()->isPointerType(), self->getLocation());
  return {HC_THIS};
}

Operand Lowering::VisitMemberExpr(const MemberExpr* access) {
  auto* field = dyn_cast<FieldDecl>(access->getMemberDecl());
  if (!field) {
    bool hasAddress = !access->isNonOdrUse() && !access->getType()->isPlaceholderType();
    return hasAddress ? addressOf(access->getMemberDecl(), access->getMemberLoc()) : Operand();
  }
  Operand address = fieldOf(value(access->getBase()), field);
  return field->getType()->isReferenceType() ? load(address, field->getType(), access->getMemberLoc()) : address;
}

Operand Lowering::convertClass(const CastExpr* cast, Operand object) {
  bool isDown = cast->getCastKind() == CK_BaseToDerived;
  QualType derived = isDown ? cast->getType() : cast->getSubExpr()->getType();
  const CXXRecordDecl* record =
      derived->isPointerType() ? derived->getPointeeCXXRecordDecl() : derived->getAsCXXRecordDecl();
  Operand base = Operand::integer(0);
  for (const CXXBaseSpecifier* step : cast->path()) {
    const CXXRecordDecl* next = step->getType()->getAsCXXRecordDecl();
    base = baseOf(base, record, next);
    record = next;
  }
  if (cast->getCastKind() == CK_Dynamic) base = {};
  return advance(object, base, isDown ? -1 : 1);
}

// The compiler folds the read of a constant, whether or not it has an address.
Operand Lowering::read(const CastExpr* cast, Operand address) {
  const Expr* source = cast->getSubExpr();
  hc_type_kind kind = typeOf(cast->getType()).kind;
  bool isFoldedGlobal = address.base == HC_SYMBOL && kind != HC_FLOATING;
  if (source->getType().isConstQualified() && kind != HC_OTHER_TYPE && (!address.isKnown() || isFoldedGlobal))
    if (Operand constant = evaluate(cast); constant.isKnown()) return constant;
  return load(address, cast->getType(), source->getExprLoc());
}

Operand Lowering::VisitCastExpr(const CastExpr* cast) {
  QualType from = cast->getSubExpr()->getType();
  Operand operand = value(cast->getSubExpr());
  switch (cast->getCastKind()) {
  case CK_LValueToRValue:
  case CK_LValueToRValueBitCast: return read(cast, operand);
  case CK_NullToPointer: return Operand::integer(0);
  case CK_IntegralToBoolean:
  case CK_FloatingToBoolean:
  case CK_PointerToBoolean: return binary("!=", operand, number(0, from), from, cast->getExprLoc());
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
  case CK_Dynamic: return convertClass(cast, operand);
  case CK_IntegralCast:
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
  case CK_FloatingCast:
    if (Operand constant = operand.isNumber() ? evaluate(cast) : Operand(); constant.isKnown()) return constant;
    return convert(operand, from, cast->getType(), cast->getExprLoc());
  case CK_IntegralToPointer:
  case CK_PointerToIntegral:
    return operand.isNumber() ? operand : convert(operand, from, cast->getType(), cast->getExprLoc());
  case CK_NoOp:
  case CK_BitCast:
  case CK_LValueBitCast:
  case CK_AddressSpaceConversion:
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_UserDefinedConversion: return operand;
  default: return {};
  }
}

Operand Lowering::step(const UnaryOperator* operation, Operand address) {
  QualType type = operation->getSubExpr()->getType();
  SourceLocation location = operation->getExprLoc();
  Operand before = load(address, type, location), by = number(operation->isIncrementOp() ? 1 : -1, type);
  Operand after = type->isPointerType() ? offset(before, by, tree.sizeOf(type->getPointeeType()), location)
                                        : binary("+", before, by, type, location);
  store(address, after, type, location, HC_UPDATE);
  return operation->isPrefix() ? address : before;
}

Operand Lowering::VisitUnaryOperator(const UnaryOperator* operation) {
  Operand operand = value(operation->getSubExpr());
  QualType type = operation->getSubExpr()->getType();
  SourceLocation location = operation->getExprLoc();
  if (operation->isIncrementDecrementOp()) return step(operation, operand);
  switch (operation->getOpcode()) {
  case UO_AddrOf:
  case UO_Deref:
  case UO_Plus: return operand;
  case UO_LNot: return binary("==", operand, Operand::integer(0), type, location);
  case UO_Minus:
    return operand.isNumber() ? evaluate(operation) : binary("-", number(0, type), operand, type, location);
  case UO_Not:
    return operand.isNumber() ? evaluate(operation) : binary("^", operand, Operand::integer(-1), type, location);
  default: return {};
  }
}

Operand Lowering::pointerArithmetic(const BinaryOperator* operation, Operand left, Operand right) {
  bool isLeft = operation->getLHS()->getType()->isPointerType();
  int64_t stride = tree.sizeOf((isLeft ? operation->getLHS() : operation->getRHS())->getType()->getPointeeType());
  if (operation->getType()->isPointerType()) {
    if (!isLeft) std::swap(left, right);
    return advance(left, right, operation->getOpcode() == BO_Sub ? -stride : stride, operation->getExprLoc());
  }
  hc_instruction& instruction = emit(HC_DISTANCE, operation->getExprLoc());
  instruction.value = left;
  instruction.right = right;
  instruction.size = stride;
  return define();
}

Operand Lowering::VisitBinaryOperator(const BinaryOperator* operation) {
  const Expr *left = operation->getLHS(), *right = operation->getRHS();
  SourceLocation location = operation->getExprLoc();
  // The graph has placed each side in a block of its own.
  if (operation->isLogicalOp())
    return binary(operation->getOpcodeStr(), known(left), known(right), left->getType(), location);
  Operand first = value(left), second = value(right);
  if (operation->isCommaOp()) return second;
  if (operation->isPtrMemOp()) return offset(first, {}, 1, location);
  if (operation->getOpcode() == BO_Cmp) return {};
  if (operation->isAssignmentOp()) {
    store(first, second, left->getType(), left->getExprLoc());
    return first;
  }
  if (first.isNumber() && second.isNumber()) return evaluate(operation);
  if (operation->isAdditiveOp() && (left->getType()->isPointerType() || right->getType()->isPointerType()))
    return pointerArithmetic(operation, first, second);
  return binary(operation->getOpcodeStr(), first, second, left->getType(), location);
}

Operand Lowering::VisitCompoundAssignOperator(const CompoundAssignOperator* operation) {
  const Expr* target = operation->getLHS();
  QualType type = target->getType(), wide = operation->getComputationLHSType();
  SourceLocation location = operation->getExprLoc();
  BinaryOperatorKind opcode = BinaryOperator::getOpForCompoundAssignment(operation->getOpcode());
  Operand address = value(target), right = value(operation->getRHS());
  Operand result = load(address, type, target->getExprLoc());
  if (type->isPointerType()) {
    int64_t stride = tree.sizeOf(type->getPointeeType());
    result = offset(result, right, opcode == BO_Sub ? -stride : stride, location);
  } else {
    result = binary(BinaryOperator::getOpcodeStr(opcode), convert(result, type, wide, location), right, wide, location);
    result = convert(result, wide, type, location);
  }
  store(address, result, type, target->getExprLoc(), HC_UPDATE);
  return address;
}

Operand Lowering::VisitArraySubscriptExpr(const ArraySubscriptExpr* element) {
  Operand base = value(element->getBase());
  return advance(base, value(element->getIdx()), tree.sizeOf(element->getType()), element->getExprLoc(), HC_SUBSCRIPT);
}

Operand Lowering::VisitMaterializeTemporaryExpr(const MaterializeTemporaryExpr* materialized) {
  const Expr* source = materialized->getSubExpr();
  if (isObject(source)) return value(source);
  Operand address = local(source->getType(), materialized->getExprLoc());
  store(address, value(source), source->getType(), {});
  return address;
}

Operand Lowering::VisitAtomicExpr(const AtomicExpr* atomic) {
  store(value(atomic->getPtr()), {}, atomic->getPtr()->getType()->getPointeeType(), atomic->getExprLoc(), HC_ATOMIC);
  return {};
}

} // namespace hipcheck
