#include "tree.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>

using namespace clang;
using namespace hipcheck;

hc_tree::hc_tree(CompilerInstance& compiler, Files& files, hc_vocabulary vocabulary)
    : compiler(compiler), context(compiler.getASTContext()), files(files), identity(files, vocabulary.namespaces),
      deviceMangler(
          context.createMangleContext(context.getLangOpts().CUDAIsDevice ? nullptr : context.getAuxTargetInfo())) {
  for (hc_text alias : view(vocabulary.aliases)) aliases.push_back(view(alias).str());
  for (hc_text name : view(vocabulary.watched_names)) watchedNames.insert(view(name));
}

int64_t hc_tree::sizeOf(QualType type) const {
  if (type->isReferenceType()) type = context.VoidPtrTy;
  if (type->isDependentType() || type->isIncompleteType() || type->isFunctionType() || type->isPlaceholderType() ||
      type->isUndeducedType() || type->isSizelessType() || !type->isConstantSizeType())
    return 0;
  if (auto* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl(); record && record->isInvalidDecl()) return 0;
  return context.getTypeSizeInChars(type).getQuantity();
}

std::string hc_tree::spell(QualType type) const {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  return type.getAsString(policy);
}

namespace hipcheck {

const CXXMethodDecl* staticTarget(const CXXMethodDecl* method, const Expr* object, bool qualified) {
  if (!method->isVirtual() || qualified) return method;
  return object ? method->getDevirtualizedMethod(object, /*IsAppleKext=*/false) : nullptr;
}

SourceLocation locationOf(const CallExpr* call) {
  const Expr* named = isa<CXXOperatorCallExpr>(call) ? call : call->getCallee()->IgnoreParenImpCasts();
  return named->getExprLoc().isValid() ? named->getExprLoc() : call->getBeginLoc();
}

bool yieldsItsArgument(const CallExpr* call) {
  switch (call->getBuiltinCallee()) {
  case Builtin::BImove:
  case Builtin::BImove_if_noexcept:
  case Builtin::BIforward:
  case Builtin::BIforward_like:
  case Builtin::BIas_const:
  case Builtin::BIaddressof:
  case Builtin::BI__addressof:
  case Builtin::BI__builtin_addressof:
  case Builtin::BI__builtin_launder:
  case Builtin::BI__builtin_assume_aligned:
  case Builtin::BI__builtin_expect: return true;
  default: return false;
  }
}

} // namespace hipcheck

static void writeAnswer(Tree& tree, Json& json, hc_question question, uint32_t id) {
  switch (question) {
  case HC_ROOTS: return writeRoots(tree, json);
  case HC_BODY: return writeBody(tree, json, tree.symbols[id]);
  case HC_SIGNATURE: return writeSignature(tree, json, cast<FunctionDecl>(tree.symbols[id]));
  case HC_LOWER: return json.value(lower(tree, tree.symbols[id]));
  case HC_LAYOUT: return writeLayout(tree, json, tree.layouts[id]);
  case HC_EMISSION:
  case HC_IR: return writeEmission(tree, json, question == HC_IR);
  case HC_DIAGNOSTICS:
  case HC_NAMES:
  case HC_TRACE: return tree.answerAboutParse(json, question);
  }
}

hc_text hc_ask(hc_tree* tree, hc_question question, uint32_t id) {
  tree->answer.clear();
  llvm::raw_string_ostream stream(tree->answer);
  stream.SetBufferSize(4096);
  Json json(stream);
  json.object([&] {
    member(json, "answer", [&] { writeAnswer(*tree, json, question, id); });
    tree->symbols.writeNew(json, "symbols", [&](const NamedDecl* symbol) { writeSymbol(*tree, json, symbol); });
    tree->fields.writeNew(json, "fields", [&](std::pair<const FieldDecl*, uint32_t> selection) {
      auto [field, outer] = selection;
      json.attribute("key", tree->identity.of(field).hash);
      json.attribute("name", field->getName());
      json.attribute("class", qualifiedName(field->getParent()));
      tree->files.locate(json, "location", field->getLocation());
      if (outer != hc_none) json.attribute("outer", outer);
      if (field->isBitField()) json.attribute("bit_width", field->getBitWidthValue());
    });
    tree->constants.writeNew(json, "constants", [&](const Constant* constant) {
      json.attribute("key", constant->key);
      json.attribute("name", StringRef(constant->name));
      json.attribute("value", constant->value);
      tree->files.locate(json, "location", constant->definition);
    });
    tree->files.writeNew(json);
  });
  stream.flush();
  return text(tree->answer);
}

hc_function hc_lowered(const hc_tree* tree) { return tree->lowered.view(); }
