#include "pruning.h"

using namespace clang;

namespace hipcheck {
namespace {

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
                                   {"return", "value", ""},
                                   {"member", "address", ""},
                                   {"watched", "", ""}};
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
    if (operation.kind == Operation::Member) json.attribute("field", tree.identity.of(operation.named).hash);
    if (operation.kind == Operation::Watched) json.attribute("name", operation.named->getName());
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
  blankIntegers(*this, tree.context.getLangOpts().CUDAIsDevice);
  Liveness live(*this);
  json.attribute("registers", registers);
  list(json, "counts", counts);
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
    flag(json, "tests_loop", block.testsLoop);
  });
}

} // namespace hipcheck
