// Calls, launches, `new` and `delete`.
#include "../facts/references.h"
#include "lowering.h"

#include <clang/Basic/Builtins.h>

using namespace clang;

namespace hipcheck {

SmallVector<Operand> Lowering::valuesOf(ArrayRef<const Expr*> expressions) {
  SmallVector<Operand> operands;
  for (const Expr* expression : expressions) operands.push_back(value(expression));
  return operands;
}

hc_call& Lowering::call(Operand callee, Operand object, ArrayRef<Operand> arguments, SourceLocation location) {
  auto* details =
      new (lowered.arena) hc_call{HC_PLAIN, callee, object, lowered.keep(arguments), {}, Operand(), 0, handler};
  emit(HC_CALL, location).call = details;
  return *details;
}

void Lowering::destroy(Operand object, QualType type, SourceLocation location, hc_call_kind kind) {
  const CXXDestructorDecl* destructor = destructorOf(type);
  if (!destructor) return;
  if (type->isArrayType()) object = offset(object, {}, tree.sizeOf(context.getBaseElementType(type)));
  call(symbol(destructor), object, {}, location).kind = kind;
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

  auto* launch = dyn_cast<CUDAKernelCallExpr>(expression);
  hc_call_kind kind = launch ? HC_LAUNCH : HC_PLAIN;
  if (method && method->isVirtual()) {
    const CXXMethodDecl* target = staticTarget(method, object, access && access->hasQualifier());
    if (!target) kind = HC_VIRTUAL;
    // An overrider in another class would need `this` adjusted.
    if (target && target != method) callee = nullptr;
  }
  Operand named = callee ? symbol(callee) : method ? Operand() : value(expression->getCallee());
  const CallExpr* configure = launch ? launch->getConfig() : nullptr;
  SmallVector<Operand> configuration;
  if (configure) configuration = valuesOf({configure->getArgs(), configure->getNumArgs()});
  hc_call& details = call(named, self, valuesOf(arguments), location);
  details.kind = kind;
  details.configuration = lowered.keep(configuration);
  details.result_address = result;
  details.result_size = result.isKnown() ? tree.sizeOf(expression->getType()) : 0;
  return expression->getType()->isVoidType() ? Operand() : define();
}

Operand Lowering::VisitCXXNewExpr(const CXXNewExpr* allocation) {
  const FunctionDecl* allocator = allocation->getOperatorNew();
  QualType type = allocation->getAllocatedType();
  SourceLocation location = allocation->getBeginLoc();
  Operand object;
  if (allocator->isReservedGlobalPlacementOperator()) {
    object = value(allocation->getPlacementArg(0));
  } else {
    SmallVector<Operand> arguments = {Operand::integer(tree.sizeOf(type))};
    if (const Expr* count = allocation->getArraySize().value_or(nullptr))
      arguments[0] = binary("*", value(count), arguments[0], context.getSizeType(), location);
    if (allocation->passAlignment())
      arguments.push_back(Operand::integer(context.getTypeAlignInChars(type).getQuantity()));
    arguments.append(valuesOf(SmallVector<const Expr*>(allocation->placement_arguments())));
    call(symbol(allocator), {}, arguments, location);
    object = define();
  }
  if (const Expr* initializer = allocation->getInitializer())
    into(object, allocation->isArray() ? initializer->getType() : type, initializer);
  return object;
}

Operand Lowering::VisitCXXDeleteExpr(const CXXDeleteExpr* deletion) {
  const CXXDestructorDecl* destructor = destructorOf(deletion->getDestroyedType());
  Operand object = value(deletion->getArgument());
  if (destructor && destructor->isVirtual()) {
    call(symbol(destructor), object, {}, deletion->getBeginLoc()).kind = HC_VIRTUAL;
  } else if (deletion->getOperatorDelete()) {
    destroy(object, deletion->getDestroyedType(), deletion->getBeginLoc());
    call(symbol(deletion->getOperatorDelete()), {}, object, deletion->getBeginLoc());
  }
  return {};
}

} // namespace hipcheck
