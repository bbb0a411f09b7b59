#include "references.h"

#include <clang/AST/Attr.h>
#include <clang/AST/CXXInheritance.h>

using namespace clang;

namespace hipcheck {

const CXXDestructorDecl* destructorOf(QualType type) {
  const CXXRecordDecl* record = type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record && record->hasDefinition() && !record->hasTrivialDestructor() ? record->getDestructor() : nullptr;
}

void References::refer(const NamedDecl* to, SourceLocation location, StringRef kind, const CallExpr* call) {
  if (to) references.push_back({to, location, kind, dead, call});
}

void References::destroy(QualType type, SourceLocation location) { refer(destructorOf(type), location, "destruction"); }

void References::referToNamed(const ValueDecl* named, SourceLocation location, NonOdrUseReason folded,
                              StringRef usage) {
  if (auto* function = dyn_cast<FunctionDecl>(named)) {
    auto* method = dyn_cast<CXXMethodDecl>(function);
    return refer(function, location, method && method->isVirtual() ? "virtual_call" : "address");
  }
  if (auto* binding = dyn_cast<BindingDecl>(named)) named = binding->getDecomposedDecl();
  auto* variable = dyn_cast_or_null<VarDecl>(named);
  if (!variable) return;
  if (folded == NOUR_Constant && !variable->getType()->isArithmeticType() && !variable->getType()->isRecordType()) {
    const VarDecl* initialized = nullptr;
    if (variable->getAnyInitializer(initialized) && !initialized->getInit()->isValueDependent())
      if (const APValue* value = initialized->evaluateValue(); value && !value->isArray())
        referToValue(*value, variable->getType(), location);
  }
  if (variable->hasGlobalStorage() && (!folded || usage == "indexed"))
    references.push_back({variable, location, folded ? "constant_table" : "variable", dead, nullptr, usage});
}

// A constant still needs the addresses that it holds.
void References::referToValue(const APValue& value, QualType type, SourceLocation location) {
  if (value.isLValue()) {
    if (auto* base = value.getLValueBase().dyn_cast<const ValueDecl*>()) referToNamed(base, location, NOUR_None, {});
  } else if (value.isMemberPointer() && value.getMemberPointerDecl()) {
    referToNamed(value.getMemberPointerDecl(), location, NOUR_None, {});
  } else if (value.isArray()) {
    QualType element = context.getAsArrayType(type)->getElementType();
    if (element->isArithmeticType()) return;
    for (unsigned index = 0; index < value.getArrayInitializedElts(); ++index)
      referToValue(value.getArrayInitializedElt(index), element, location);
    if (value.hasArrayFiller()) referToValue(value.getArrayFiller(), element, location);
  } else if (value.isUnion() && value.getUnionField()) {
    referToValue(value.getUnionValue(), value.getUnionField()->getType(), location);
  } else if (const CXXRecordDecl* record = type->getAsCXXRecordDecl(); record && value.isStruct()) {
    if (record->isDynamicClass()) refer(record, location, "vtable");
    referToFields(value, record, location);
  }
}

void References::referToFields(const APValue& value, const CXXRecordDecl* record, SourceLocation location) {
  for (auto [index, base] : llvm::enumerate(record->bases()))
    if (index < value.getStructNumBases() && value.getStructBase(index).isStruct())
      referToFields(value.getStructBase(index), base.getType()->getAsCXXRecordDecl(), location);
  for (const FieldDecl* field : record->fields())
    referToValue(value.getStructField(field->getFieldIndex()), field->getType(), location);
}

void References::referToOverriders(const CXXRecordDecl* record) {
  CXXFinalOverriderMap overriders;
  record->getFinalOverriders(overriders);
  for (auto& [method, subobjects] : overriders)
    for (auto& [subobject, finals] : subobjects)
      if (const CXXMethodDecl* overrider = finals.front().Method;
          !overrider->isPureVirtual() && !overrider->isDeleted())
        refer(overrider, overrider->getLocation(), "vtable_entry");
}

void References::destroyParts(const CXXDestructorDecl* destructor) {
  const CXXRecordDecl* record = destructor->getParent();
  SourceLocation location = destructor->getLocation();
  if (record->isUnion()) return;
  bool doesWork = !destructor->hasTrivialBody();
  for (const FieldDecl* field : record->fields()) {
    destroy(field->getType(), destructor->isUserProvided() ? location : field->getLocation());
    const CXXDestructorDecl* own = destructorOf(field->getType());
    doesWork |= own && !own->hasTrivialBody();
  }
  for (const CXXBaseSpecifier& base : record->bases()) destroy(base.getType(), location);
  for (const CXXBaseSpecifier& base : record->vbases()) destroy(base.getType(), location);
  if (record->isDynamicClass() && doesWork && !record->isEffectivelyFinal()) refer(record, location, "vtable");
  if (destructor->isVirtual() && destructor->getOperatorDelete())
    refer(destructor->getOperatorDelete(), location, "unwind");
}

void References::referToInvoked(const CXXMethodDecl* invoker) {
  const FunctionDecl* invoked = invoker->getParent()->getLambdaCallOperator();
  if (const TemplateArgumentList* arguments = invoker->getTemplateSpecializationArgs()) {
    void* position = nullptr;
    invoked = invoked->getDescribedFunctionTemplate()->findSpecialization(arguments->asArray(), position);
  }
  refer(invoked, invoker->getLocation(), "call");
}

void References::writeReferences(Json& json, Comparables* comparables) {
  objects(json, "references", references, [&](const Reference& each) { writeReference(json, each, comparables); });
}

void References::writeReference(Json& json, const Reference& reference, Comparables* comparables) {
  json.attribute("to", tree.symbol(reference.to));
  tree.files.locate(json, "location", reference.location);
  json.attribute("kind", reference.kind);
  flag(json, "dead", reference.dead);
  if (!reference.usage.empty()) json.attribute("usage", reference.usage);
  if (!reference.call || !comparables) return;
  if (!context.getLangOpts().CUDAIsDevice) list(json, "inputs", comparables->inputsOf(reference.call));
  SmallVector<unsigned, 2> erased;
  for (const Expr* argument : reference.call->arguments())
    if (QualType written = argument->IgnoreParenCasts()->getType(); argument->getType()->isVoidPointerType())
      if (const Type* object = written->getPointeeOrArrayElementType();
          object->isRecordType() || object->isArithmeticType())
        erased.push_back(tree.layout(QualType(object, 0)));
  list(json, "passed_as_bytes", erased);
}

} // namespace hipcheck
