// The definitions that exist whether or not anything refers to them.
#include "tree.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace hipcheck {
namespace {

bool isExplicitInstantiation(TemplateSpecializationKind kind) { return kind == TSK_ExplicitInstantiationDefinition; }

class Roots {
public:
  explicit Roots(Tree& tree) : tree(tree) {}

  void add(const Decl* declaration) {
    if (declaration->isInvalidDecl()) return;
    if (auto* function = dyn_cast<FunctionDecl>(declaration)) return addFunction(function);
    if (tree.files.isSystem(declaration->getLocation()) || declaration->isTemplated()) return;
    if (auto* variable = dyn_cast<VarDecl>(declaration)) {
      bool isImplicit = variable->getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
      if (variable->isFileVarDecl() && variable->isThisDeclarationADefinition() && !isImplicit)
        roots.insert({tree.symbol(variable), tree.files.number(variable->getLocation())});
    } else if (auto* befriended = dyn_cast<FriendDecl>(declaration)) {
      if (const NamedDecl* named = befriended->getFriendDecl()) add(named);
    } else if (auto* record = dyn_cast<CXXRecordDecl>(declaration)) {
      if (record->isThisDeclarationADefinition() && !record->isLambda() &&
          !isTemplateInstantiation(record->getTemplateSpecializationKind()))
        addMembers(record);
    } else if (isa<NamespaceDecl, LinkageSpecDecl>(declaration)) {
      addMembers(cast<DeclContext>(declaration));
    }
  }

  // Clang emits such a vtable in one unit, used or not.
  void addVtable(const CXXRecordDecl* record) {
    bool isExplicit = isExplicitInstantiation(record->getTemplateSpecializationKind());
    const CXXMethodDecl* key = tree.context.getCurrentKeyFunction(record);
    const FunctionDecl* definition = key ? key->getDefinition() : nullptr;
    if (isExplicit) addRoot(record, writtenAt(record));
    if (definition) addRoot(record, definition->getLocation());
  }

  llvm::SetVector<std::pair<unsigned, unsigned>> roots;

private:
  static SourceLocation writtenAt(const CXXRecordDecl* record) {
    auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
    return instance ? instance->getPointOfInstantiation() : record->getLocation();
  }

  void addRoot(const NamedDecl* symbol, SourceLocation written) {
    if (!tree.files.isSystem(written)) roots.insert({tree.symbol(symbol), tree.files.number(written)});
  }

  void addMembers(const DeclContext* context) {
    for (const Decl* member : context->noload_decls()) add(member);
  }

  void addFunction(const FunctionDecl* function) {
    if (function->isTemplated() || function->isImplicit() || function->isDeleted()) return;
    if (isExplicitInstantiation(function->getTemplateSpecializationKind()) ||
        (function->isTemplateInstantiation() && function->hasAttr<UsedAttr>()))
      return addRoot(function, function->getPointOfInstantiation());
    bool isDefinition = function->isThisDeclarationADefinition() && !function->isTemplateInstantiation();
    if (isDefinition || function->hasAttr<DeviceKernelAttr>()) addRoot(function, function->getLocation());
  }

  Tree& tree;
};

} // namespace

void writeRoots(Tree& tree, Json& json) {
  tree.definedMacros.clear();
  for (StringRef name : tree.watchedNames.keys())
    if (tree.compiler.getPreprocessor().isMacroDefined(name)) tree.definedMacros.push_back(name.str());
  Roots found(tree);
  for (const NamedDecl* saved : tree.savedRoots) found.roots.insert({tree.symbol(saved), 0});
  for (const Decl* declaration : std::vector(tree.topLevel)) found.add(declaration);
  for (const Decl* declaration : tree.pending) found.add(declaration);
  for (const CXXRecordDecl* record : std::vector(tree.usedVtables)) found.addVtable(record);
  json.array([&] {
    for (auto root : found.roots)
      json.object([&] {
        json.attribute("symbol", root.first);
        json.attribute("file", root.second);
      });
  });
}

} // namespace hipcheck
