// Appends instructions and locals to the function.
#include "lowering.h"

#include <llvm/ADT/bit.h>

using namespace clang;

namespace hipcheck {

hc_instruction& Lowering::emit(hc_opcode opcode, SourceLocation location) {
  hc_instruction& instruction = lowered.instructions.emplace_back();
  instruction.opcode = opcode;
  instruction.location = tree.files.locate(location);
  instruction.result = instruction.capture = hc_none;
  return instruction;
}

Operand Lowering::define() {
  lowered.instructions.back().result = lowered.registerCount;
  return {HC_REGISTER, lowered.registerCount++};
}

void Lowering::markCapture(const FieldDecl* field) {
  lowered.instructions.back().closure = tree.identity.of(field->getParent()).hash;
  lowered.instructions.back().capture = field->getFieldIndex();
}

hc_type Lowering::typeOf(QualType type) const {
  auto size = uint32_t(tree.sizeOf(type));
  if (type->hasPointerRepresentation()) return {HC_POINTER, size};
  if (type->isIntegralOrEnumerationType())
    return {type->isSignedIntegerOrEnumerationType() ? HC_SIGNED : HC_UNSIGNED, size};
  return {type->isRealFloatingType() ? HC_FLOATING : HC_OTHER_TYPE, size};
}

Operand Lowering::local(QualType type, SourceLocation location, StringRef name) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  bool isClosure = record && record->isLambda();
  lowered.locals.push_back({text(name), tree.files.locate(location), typeOf(context.getBaseElementType(type)),
                            tree.sizeOf(type), isClosure, isClosure ? tree.identity.of(record).hash : 0});
  return {HC_LOCAL, unsigned(lowered.locals.size() - 1)};
}

Operand Lowering::load(Operand address, QualType type, SourceLocation location) {
  hc_instruction& instruction = emit(HC_LOAD, location);
  instruction.address = address;
  instruction.type = typeOf(type);
  return define();
}

void Lowering::store(Operand address, Operand value, QualType type, SourceLocation location, hc_opcode opcode) {
  hc_instruction& instruction = emit(opcode, location);
  instruction.address = address;
  instruction.value = value;
  instruction.type = typeOf(type);
}

void Lowering::zero(Operand address, QualType type) {
  hc_instruction& instruction = emit(HC_ZERO, {});
  instruction.address = address;
  instruction.size = tree.sizeOf(type);
}

void Lowering::copy(Operand to, Operand from, QualType type, SourceLocation location) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!tree.sizeOf(type) || (record && record->isEmpty())) return;
  hc_instruction& instruction = emit(HC_COPY, location);
  instruction.address = to;
  instruction.value = from;
  instruction.size = context.getTypeInfoDataSizeInChars(type).Width.getQuantity();
}

Operand Lowering::offset(Operand base, Operand index, int64_t stride, SourceLocation location, hc_opcode opcode) {
  hc_instruction& instruction = emit(opcode, location);
  instruction.address = base;
  instruction.value = index;
  instruction.size = stride;
  return define();
}

Operand Lowering::advance(Operand base, Operand index, int64_t stride, SourceLocation location, hc_opcode opcode) {
  auto isSmall = [](int64_t number) { return number > INT32_MIN && number < INT32_MAX; };
  if (index.base == HC_INTEGER && isSmall(index.offset) && isSmall(stride)) return base + index.offset * stride;
  return offset(base, index, stride, location, opcode);
}

Operand Lowering::binary(StringRef spelling, Operand left, Operand right, QualType type, SourceLocation location) {
  hc_instruction& instruction = emit(HC_BINARY, location);
  instruction.text = text(spelling);
  instruction.value = left;
  instruction.right = right;
  instruction.type = typeOf(type);
  return define();
}

Operand Lowering::convert(Operand value, QualType from, QualType to, SourceLocation location) {
  hc_type before = typeOf(from), after = typeOf(to);
  if (before.kind == after.kind && before.size == after.size) return value;
  hc_instruction& instruction = emit(HC_CONVERT, location);
  instruction.value = value;
  instruction.from = before;
  instruction.type = after;
  return define();
}

Operand Lowering::number(int64_t value, QualType type) const {
  return type->isRealFloatingType() ? Operand(HC_FLOAT, 0, llvm::bit_cast<int64_t>(double(value)))
                                    : Operand::integer(value);
}

} // namespace hipcheck
