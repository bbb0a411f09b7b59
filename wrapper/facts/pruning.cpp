#include "pruning.h"

namespace hipcheck {
namespace {

bool isAccess(const Operation& operation) { return operation.kind <= Operation::Zero; }

template <class Visit> void forEachOperation(Flow& flow, Visit visit) {
  for (Block& block : flow.blocks) llvm::for_each(block.operations, visit);
}

} // namespace

void blankIntegers(Flow& flow, bool computedAreBlank) {
  llvm::BitVector plain(flow.locals.size()), blankLocals(flow.locals.size()), blankRegisters(flow.registers);
  for (auto [index, local] : llvm::enumerate(flow.locals))
    plain[index] = !local.watched && local.variable && local.variable->getType()->isIntegerType();
  auto escape = [&](Operand operand) {
    if (operand.kind == Operand::Local) plain.reset(operand.index);
  };
  forEachOperation(flow, [&](const Operation& operation) {
    if (!isAccess(operation)) escape(operation.first);
    escape(operation.second);
    llvm::for_each(operation.arguments, escape);
  });
  auto clear = [&](Operand& operand) {
    if (operand.kind == Operand::Register && blankRegisters[operand.index]) operand = {};
  };
  for (size_t known = SIZE_MAX; std::exchange(known, blankLocals.count()) != blankLocals.count();)
    forEachOperation(flow, [&](Operation& operation) {
      clear(operation.first);
      clear(operation.second);
      llvm::for_each(operation.arguments, clear);
      bool isPlain = operation.first.kind == Operand::Local && plain[operation.first.index];
      if (operation.kind == Operation::Store && isPlain && !operation.second.kind)
        if (computedAreBlank || flow.locals[operation.first.index].counts) blankLocals.set(operation.first.index);
      bool isLogical = operation.relation == "&&" || operation.relation == "||";
      if ((operation.kind == Operation::Load && isPlain && blankLocals[operation.first.index]) ||
          (operation.kind == Operation::Compare && !isLogical && !(operation.first.kind && operation.second.kind)))
        blankRegisters.set(*operation.target);
    });
  for (Block& block : flow.blocks) clear(block.condition);
}

Liveness::Liveness(const Flow& flow)
    : addressed(flow.locals.size()), registers(flow.registers), locals(flow.locals.size()) {
  for (auto [index, local] : llvm::enumerate(flow.locals))
    if (local.watched) locals.set(index), addressed.set(index);
  while (std::exchange(changed, false))
    for (const Block& block : llvm::reverse(flow.blocks)) {
      use(block.condition);
      for (const Operation& operation : llvm::reverse(block.operations))
        if (matters(operation)) useOperands(operation);
    }
}

bool Liveness::matters(const Operation& operation) const {
  bool isUsed = operation.target && registers[*operation.target];
  bool isLocal = operation.first.kind == Operand::Local;
  switch (operation.kind) {
  case Operation::Load: return isUsed || !isLocal || addressed[operation.first.index];
  case Operation::Touch: return operation.first.kind && !isLocal;
  case Operation::Store:
  case Operation::Zero: return !isLocal || locals[operation.first.index];
  case Operation::Index:
  case Operation::Member:
  case Operation::Watched:
  case Operation::Compare:
  case Operation::Literal: return isUsed;
  default: return true;
  }
}

void Liveness::mark(llvm::BitVector& set, unsigned index) {
  changed |= !set[index];
  set.set(index);
}

void Liveness::use(Operand operand, bool isAccess) {
  if (operand.kind == Operand::Register) mark(registers, operand.index);
  if (operand.kind == Operand::Local) mark(locals, operand.index);
  if (operand.kind == Operand::Local && !isAccess) mark(addressed, operand.index);
}

void Liveness::useOperands(const Operation& operation) {
  use(operation.first, isAccess(operation));
  use(operation.second, operation.kind == Operation::Copy);
  use(operation.result, true);
  for (Operand argument : operation.arguments) use(argument);
}

} // namespace hipcheck
