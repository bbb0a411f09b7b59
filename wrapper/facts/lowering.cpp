// Scalars and lvalues.
#include "lowering.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace hipcheck {

Lowering::Lowering(Tree& tree, const FunctionDecl* function, Flow& flow)
    : tree(tree), context(tree.context), function(function), flow(flow) {
  if (function && isLambdaCallOperator(function))
    cast<CXXMethodDecl>(function)->getParent()->getCaptureFields(captures, capturedThis);
}

void Lowering::enter() {
  for (auto [index, parameter] : llvm::enumerate(function->parameters())) {
    Operand argument{Operand::Parameter, unsigned(index)};
    // An object passed by value arrives as the address of the caller's copy.
    if (parameter->getType()->isReferenceType() || parameter->getType()->isRecordType())
      slots[parameter] = argument;
    else
      store(addressOf(parameter, {}), argument, parameter->getType(), {});
  }
}

Operation& Lowering::emit(Operation::Kind kind, SourceLocation location, Operand first, Operand second) {
  return block->operations.emplace_back(Operation{kind, location, first, second});
}

Operand Lowering::define(Operation& operation) {
  operation.target = flow.registers++;
  return {Operand::Register, *operation.target};
}

Operand Lowering::temporary(SourceLocation location, const ValueDecl* variable) {
  flow.locals.push_back({variable, location});
  return {Operand::Local, unsigned(flow.locals.size() - 1)};
}

void Lowering::watch(const ValueDecl* variable) {
  if (!captures.count(variable) && !variable->getType()->isReferenceType())
    if (Operand address = addressOf(variable, {}); address.kind == Operand::Local)
      flow.locals[address.index].watched = true;
}

bool Lowering::isTracked(Operand address, QualType type) const {
  return type->hasPointerRepresentation() || type->isIntegralOrEnumerationType() ||
         (address.kind == Operand::Local && flow.locals[address.index].watched);
}

Operand Lowering::load(Operand address, QualType type, SourceLocation location) {
  if (!address.kind) return {};
  if (isTracked(address, type)) return define(emit(Operation::Load, location, address));
  emit(Operation::Touch, location, address);
  return {};
}

void Lowering::store(Operand address, Operand value, QualType type, SourceLocation location) {
  if (isTracked(address, type))
    emit(Operation::Store, location, address, value).size = tree.sizeOf(type);
  else
    emit(Operation::Touch, location, address);
}

Operand Lowering::advance(Operand base, Operand count, int64_t stride) {
  if (count.kind == Operand::Integer && std::abs(count.offset) < INT32_MAX && std::abs(stride) < INT32_MAX)
    return base + count.offset * stride;
  if (!base.kind) return {};
  // Where in an array of floating-point numbers makes no difference.
  if (const ValueDecl* array = base.kind == Operand::Local ? flow.locals[base.index].variable : nullptr)
    if (array->getType()->isArrayType() && array->getType()->getBaseElementTypeUnsafe()->isFloatingType()) return base;
  Operation& index = emit(Operation::Index, {}, base);
  index.size = std::max<int64_t>(std::abs(stride), 1);
  return define(index);
}

Operand Lowering::compare(StringRef relation, Operand left, Operand right) {
  bool isLogical = relation == "&&" || relation == "||";
  if (isLogical ? !left.kind && !right.kind : !left.kind || !right.kind) return {};
  Operation& comparison = emit(Operation::Compare, {}, left, right);
  comparison.relation = relation;
  return define(comparison);
}

Operand Lowering::named(Operation::Kind kind, const NamedDecl* declaration, Operand address) {
  Operation& operation = emit(kind, {}, address);
  operation.named = declaration;
  return define(operation);
}

bool Lowering::isWatched(const NamedDecl* declaration) const {
  return declaration->getIdentifier() && tree.watchedNames.contains(declaration->getName());
}

Operand Lowering::evaluate(const Expr* expression) {
  if (auto* literal = dyn_cast<IntegerLiteral>(expression))
    return Operand::integer(literal->getValue().getLimitedValue());
  Expr::EvalResult result;
  if (expression->isValueDependent() || !expression->EvaluateAsRValue(result, context) || result.HasSideEffects)
    return {};
  if (result.Val.isInt()) return Operand::integer(result.Val.getInt().extOrTrunc(64).getExtValue());
  if (!result.Val.isLValue()) return {};
  if (result.Val.isNullPointer()) return Operand::integer(0);
  if (auto* base = result.Val.getLValueBase().dyn_cast<const ValueDecl*>())
    return addressOf(base, expression->getExprLoc()) + result.Val.getLValueOffset().getQuantity();
  auto* literal = dyn_cast_or_null<StringLiteral>(result.Val.getLValueBase().dyn_cast<const Expr*>());
  return literal ? VisitStmt(literal) : Operand{};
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
    result = temporary(expression->getExprLoc());
    build(result, expression);
  }
  return values[expression] = result;
}

Operand Lowering::fieldOf(Operand object, const FieldDecl* field) const {
  if (field->getParent()->isInvalidDecl()) return {};
  return object + context.getFieldOffset(field) / context.getCharWidth();
}

Operand Lowering::baseOf(Operand object, const CXXRecordDecl* derived, const CXXRecordDecl* base) const {
  auto isBase = [&](const CXXBaseSpecifier& each) {
    return declaresSameEntity(each.getType()->getAsCXXRecordDecl(), base);
  };
  if (derived->isInvalidDecl() || llvm::any_of(derived->vbases(), isBase)) return {};
  return object + context.getASTRecordLayout(derived).getBaseClassOffset(base).getQuantity();
}

Operand Lowering::captured(const FieldDecl* field, bool isIndirect, SourceLocation location) {
  Operand address = fieldOf({Operand::This}, field);
  if (!isIndirect) return address;
  Operation& read = emit(Operation::Load, location, address);
  read.closure = cast<CXXRecordDecl>(field->getParent());
  read.capture = field->getFieldIndex();
  return define(read);
}

Operand Lowering::addressOf(const ValueDecl* named, SourceLocation location) {
  if (const FieldDecl* field = captures.lookup(named))
    return captured(field, field->getType()->isReferenceType(), location);
  if (isa<FunctionDecl>(named)) return symbol(named);
  if (auto* binding = dyn_cast<BindingDecl>(named)) return afresh([&] { return value(binding->getBinding()); });
  auto* variable = dyn_cast<VarDecl>(named);
  if (!variable) return {};
  if (variable->hasGlobalStorage())
    return variable->getType()->isReferenceType() ? load(symbol(variable), variable->getType(), location)
                                                  : symbol(variable);
  auto [slot, isNew] = slots.try_emplace(variable);
  if (isNew && !variable->getType()->isReferenceType()) slot->second = temporary(variable->getLocation(), variable);
  return slot->second;
}

Operand Lowering::slotOf(const AbstractConditionalOperator* choice) {
  auto [slot, isNew] = slots.try_emplace(choice);
  if (isNew) slot->second = temporary(choice->getExprLoc());
  return slot->second;
}

Operand Lowering::VisitStmt(const Stmt* node) {
  if (isa<StringLiteral, PredefinedExpr>(node)) return define(emit(Operation::Literal, node->getBeginLoc()));
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, CXXScalarValueInitExpr, ImplicitValueInitExpr>(node))
    return Operand::integer(0);
  if (isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr, UnaryExprOrTypeTraitExpr, SizeOfPackExpr,
          TypeTraitExpr>(node))
    return evaluate(cast<Expr>(node));
  if (auto* constant = dyn_cast<ConstantExpr>(node); constant && constant->isPRValue()) return evaluate(constant);
  if (auto* full = dyn_cast<FullExpr>(node)) return value(full->getSubExpr());
  if (auto* opaque = dyn_cast<OpaqueValueExpr>(node)) return value(opaque->getSourceExpr());
  if (auto* argument = dyn_cast<SubstNonTypeTemplateParmExpr>(node)) return value(argument->getReplacement());
  if (auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(node)) return value(rewritten->getSemanticForm());
  if (auto* lane = dyn_cast<ExtVectorElementExpr>(node)) return value(lane->getBase());
  if (auto* use = dyn_cast<CXXDefaultArgExpr>(node)) return afresh([&] { return value(use->getExpr()); });
  if (auto* use = dyn_cast<CXXDefaultInitExpr>(node)) return afresh([&] { return value(use->getExpr()); });
  if (auto* list = dyn_cast<InitListExpr>(node))
    return list->getNumInits() == 0   ? Operand::integer(0)
           : list->getNumInits() == 1 ? value(list->getInit(0))
                                      : Operand{};
  if (auto* block = dyn_cast<StmtExpr>(node))
    if (auto* last = dyn_cast_or_null<Expr>(block->getSubStmt()->body_back())) return known(last);
  return {};
}

Operand Lowering::VisitDeclRefExpr(const DeclRefExpr* name) {
  if (isa<EnumConstantDecl>(name->getDecl()))
    return isWatched(name->getDecl()) ? named(Operation::Watched, name->getDecl()) : evaluate(name);
  if (!name->isNonOdrUse()) return addressOf(name->getDecl(), name->getLocation());
  Expr::EvalResult result;
  if (name->getDecl()->getType()->isReferenceType() && name->EvaluateAsLValue(result, context))
    if (auto* base = result.Val.getLValueBase().dyn_cast<const ValueDecl*>())
      return addressOf(base, name->getLocation()) + result.Val.getLValueOffset().getQuantity();
  return {};
}

Operand Lowering::VisitCXXThisExpr(const CXXThisExpr* self) {
  if (aggregate) return *aggregate;
  if (capturedThis) return captured(capturedThis, capturedThis->getType()->isPointerType(), self->getLocation());
  return {Operand::This};
}

Operand Lowering::VisitMemberExpr(const MemberExpr* access) {
  auto* field = dyn_cast<FieldDecl>(access->getMemberDecl());
  if (!field)
    return access->isNonOdrUse() || access->getType()->isPlaceholderType()
               ? Operand{}
               : addressOf(access->getMemberDecl(), access->getMemberLoc());
  Operand address = fieldOf(value(access->getBase()), field);
  if (field->isBitField()) return load(address, context.FloatTy, access->getMemberLoc());
  if (address.kind && field->getType().isDestructedType() && !context.getLangOpts().CUDAIsDevice)
    return named(Operation::Member, field, address);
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

Operand Lowering::VisitCastExpr(const CastExpr* cast) {
  const Expr* source = cast->getSubExpr();
  Operand operand = value(source);
  switch (cast->getCastKind()) {
  case CK_LValueToRValue:
  case CK_LValueToRValueBitCast:
    if (auto* access = dyn_cast<MemberExpr>(source->IgnoreParens()); access && isWatched(access->getMemberDecl()))
      return named(Operation::Watched, access->getMemberDecl());
    if (source->getType().isConstQualified() && isTracked({}, cast->getType()) &&
        (!operand.kind || operand.kind == Operand::Symbol))
      if (Operand constant = evaluate(cast); constant.kind) return constant;
    return load(operand, cast->getType(), source->getExprLoc());
  case CK_NullToPointer: return Operand::integer(0);
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean: return compare("!=", operand, Operand::integer(0));
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived:
  case CK_Dynamic: return convertClass(cast, operand);
  case CK_IntegralCast: return operand.kind == Operand::Integer ? evaluate(cast) : operand;
  case CK_NoOp:
  case CK_BitCast:
  case CK_LValueBitCast:
  case CK_AddressSpaceConversion:
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_IntegralToPointer:
  case CK_PointerToIntegral:
  case CK_UserDefinedConversion: return operand;
  default: return {};
  }
}

Operand Lowering::VisitUnaryOperator(const UnaryOperator* operation) {
  Operand operand = value(operation->getSubExpr());
  QualType type = operation->getSubExpr()->getType();
  switch (operation->getOpcode()) {
  case UO_AddrOf:
  case UO_Deref:
  case UO_Plus: return operand;
  case UO_LNot: return compare("==", operand, Operand::integer(0));
  default: break;
  }
  if (!operation->isIncrementDecrementOp()) return operand.kind == Operand::Integer ? evaluate(operation) : Operand{};
  Operand before = load(operand, type, operation->getExprLoc());
  Operand after = type->isPointerType() ? advance(before, {}, tree.sizeOf(type->getPointeeType())) : Operand{};
  if (operand.kind == Operand::Local) flow.locals[operand.index].counts = true;
  store(operand, after, type, operation->getExprLoc());
  return operation->isPrefix() ? operand : before;
}

// Adding the distance between two pointers may lead into another object.
static bool isDistance(const Expr* offset) {
  offset = offset->IgnoreParenCasts();
  if (auto* name = dyn_cast<DeclRefExpr>(offset))
    if (auto* variable = dyn_cast<VarDecl>(name->getDecl());
        variable && variable->isLocalVarDecl() && variable->getInit())
      offset = variable->getInit()->IgnoreParenCasts();
  auto* difference = dyn_cast<BinaryOperator>(offset);
  return difference && difference->getOpcode() == BO_Sub && difference->getRHS()->getType()->isPointerType();
}

Operand Lowering::VisitBinaryOperator(const BinaryOperator* operation) {
  const Expr *left = operation->getLHS(), *right = operation->getRHS();
  // The graph has placed each side in a block of its own.
  if (operation->isLogicalOp()) return compare(operation->getOpcodeStr(), known(left), known(right));
  Operand first = value(left), second = value(right);
  if (operation->isCommaOp()) return second;
  if (operation->isPtrMemOp()) return advance(first, {}, 1);
  if (operation->isAssignmentOp()) {
    if (operation->isCompoundAssignmentOp()) {
      if (first.kind == Operand::Local) flow.locals[first.index].counts = true;
      Operand before = load(first, left->getType(), left->getExprLoc());
      second = left->getType()->isPointerType() && !isDistance(right)
                   ? advance(before, {}, tree.sizeOf(left->getType()->getPointeeType()))
                   : Operand{};
    }
    store(first, second, left->getType(), left->getExprLoc());
    return first;
  }
  if (first.kind == Operand::Integer && second.kind == Operand::Integer) return evaluate(operation);
  if (auto* name = dyn_cast<DeclRefExpr>(right->IgnoreParenImpCasts()); name && isa<ParmVarDecl>(name->getDecl()))
    if (llvm::is_contained({BO_LT, BO_GE}, operation->getOpcode()) && name->getType()->isIntegerType() &&
        !name->refersToEnclosingVariableOrCapture())
      flow.counts.insert(cast<ParmVarDecl>(name->getDecl())->getFunctionScopeIndex());
  if (operation->isRelationalOp() || operation->isEqualityOp())
    return compare(operation->getOpcodeStr(), first, second);
  if (!operation->getType()->isPointerType() || isDistance(right)) return {};
  if (!left->getType()->isPointerType()) std::swap(first, second);
  int64_t stride = tree.sizeOf(operation->getType()->getPointeeType());
  return advance(first, second, operation->getOpcode() == BO_Sub ? -stride : stride);
}

Operand Lowering::VisitArraySubscriptExpr(const ArraySubscriptExpr* element) {
  Operand base = value(element->getBase());
  return advance(base, value(element->getIdx()), tree.sizeOf(element->getType()));
}

Operand Lowering::VisitAbstractConditionalOperator(const AbstractConditionalOperator* choice) {
  return slots.count(choice) ? load(slotOf(choice), context.VoidPtrTy, {}) : Operand{};
}

Operand Lowering::VisitMaterializeTemporaryExpr(const MaterializeTemporaryExpr* materialized) {
  const Expr* source = materialized->getSubExpr();
  if (isObject(source)) return value(source);
  Operand address = temporary(materialized->getExprLoc());
  store(address, value(source), source->getType(), {});
  return address;
}

Operand Lowering::VisitAtomicExpr(const AtomicExpr* atomic) {
  store(value(atomic->getPtr()), {}, atomic->getPtr()->getType()->getPointeeType(), atomic->getExprLoc());
  return {};
}

} // namespace hipcheck
