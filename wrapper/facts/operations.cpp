#include "operations.h"

#include <llvm/ADT/BitVector.h>

using namespace clang;

namespace hipcheck {
namespace {

class Liveness {
public:
  explicit Liveness(const Flow& flow)
      : registers(flow.registers), locals(flow.locals.size()), addressed(flow.locals.size()) {
    for (auto [index, local] : llvm::enumerate(flow.locals))
      if (local.watched) locals.set(index), addressed.set(index);
    while (std::exchange(changed, false))
      for (const Block& block : llvm::reverse(flow.blocks)) {
        use(block.condition);
        for (const Operation& operation : llvm::reverse(block.operations))
          if (matters(operation)) useOperands(operation);
      }
  }

  bool matters(const Operation& operation) const {
    bool isUsed = operation.target && registers[*operation.target];
    auto isLive = [&](Operand address) { return address.kind != Operand::Local || locals[address.index]; };
    switch (operation.kind) {
    case Operation::Load: return isUsed || operation.first.kind != Operand::Local || addressed[operation.first.index];
    case Operation::Touch: return operation.first.kind && operation.first.kind != Operand::Local;
    case Operation::Store:
    case Operation::Zero: return isLive(operation.first);
    case Operation::Index:
    case Operation::Compare:
    case Operation::Literal: return isUsed;
    default: return true;
    }
  }

  llvm::BitVector registers, locals;
  // The locals whose address goes anywhere.
  llvm::BitVector addressed;

private:
  void mark(llvm::BitVector& set, unsigned index) {
    changed |= !set[index];
    set.set(index);
  }

  void use(Operand operand, bool isAccess = false) {
    if (operand.kind == Operand::Register) mark(registers, operand.index);
    if (operand.kind == Operand::Local) mark(locals, operand.index);
    if (operand.kind == Operand::Local && !isAccess) mark(addressed, operand.index);
  }

  void useOperands(const Operation& operation) {
    use(operation.first, operation.kind <= Operation::Zero);
    use(operation.second, operation.kind == Operation::Copy);
    use(operation.result, true);
    for (Operand argument : operation.arguments) use(argument);
  }

  bool changed = true;
};

void writeOperand(Json& json, Operand operand) {
  static constexpr StringRef bases[] = {"unknown",   "integer", "register", "local",
                                        "parameter", "this",    "result",   "symbol"};
  json.array([&] {
    json.value(bases[operand.kind]);
    json.value(operand.index);
    json.value(operand.offset);
  });
}

void writeOperand(Json& json, StringRef name, Operand operand) {
  if (operand.kind) member(json, name, [&] { writeOperand(json, operand); });
}

void writeOperation(Tree& tree, Json& json, const Operation& operation) {
  struct Form {
    StringRef name, first, second;
  };
  static constexpr Form forms[] = {{"load", "address", ""},
                                   {"store", "address", "value"},
                                   {"touch", "address", ""},
                                   {"copy", "to", "from"},
                                   {"zero", "address", ""},
                                   {"index", "base", ""},
                                   {"compare", "left", "right"},
                                   {"literal", "", ""},
                                   {"call", "callee", "this"},
                                   {"launch", "callee", "this"},
                                   {"virtual_call", "callee", "this"},
                                   {"return", "value", ""}};
  const Form& form = forms[operation.kind];
  json.attributeObject(form.name, [&] {
    if (operation.location.isValid()) tree.files.place(json, "place", operation.location);
    if (operation.target) json.attribute("target", *operation.target);
    writeOperand(json, form.first, operation.first);
    writeOperand(json, form.second, operation.second);
    writeOperand(json, "result", operation.result);
    if (operation.size) json.attribute("size", operation.size);
    if (!operation.relation.empty()) json.attribute("relation", operation.relation);
    if (!operation.format.empty()) json.attribute("format", llvm::json::fixUTF8(operation.format));
    if (operation.closure)
      json.attribute("capture", llvm::json::Array{tree.identity.of(operation.closure).hash, operation.capture});
    if (!operation.arguments.empty())
      json.attributeArray("arguments", [&] {
        for (Operand argument : operation.arguments) writeOperand(json, argument);
      });
  });
}

void writeLocal(Tree& tree, Json& json, const Local& local) {
  tree.files.place(json, "place", local.location);
  if (!local.variable) return;
  json.attribute("name", local.variable->getName());
  if (auto* record = local.variable->getType()->getAsCXXRecordDecl(); record && record->isLambda())
    json.attribute("closure", tree.identity.of(record).hash);
}

} // namespace

void Flow::write(Tree& tree, Json& json) {
  Liveness live(*this);
  json.attribute("registers", registers);
  objects(json, "locals", live.addressed.set_bits(), [&](unsigned index) {
    json.attribute("index", index);
    writeLocal(tree, json, locals[index]);
  });
  objects(json, "blocks", blocks, [&](const Block& block) {
    auto kept = llvm::make_filter_range(block.operations, [&](const Operation& each) { return live.matters(each); });
    objects(json, "operations", kept, [&](const Operation& operation) { writeOperation(tree, json, operation); });
    writeOperand(json, "condition", block.condition);
    objects(json, "successors", block.successors, [&](auto successor) {
      json.attribute("block", successor.first);
      if (successor.second) json.attribute("when", *successor.second);
    });
    flag(json, "returns", block.returns);
  });
}

} // namespace hipcheck
