// The constants and deduced types in one body, which the two passes may disagree on.
#pragma once

#include "tree.h"

#include <llvm/ADT/MapVector.h>

namespace hipcheck {

class Comparables {
public:
  using Keys = llvm::SmallSetVector<uint64_t, 4>;

  explicit Comparables(Tree& tree) : tree(tree) {}

  // Takes note of one node, not of its children.
  void see(const clang::Stmt* node);
  void seeAll(const clang::Stmt* node);
  void see(const clang::VarDecl* variable);
  void seeType(clang::QualType type, clang::SourceLocation use);

  // The constants, and the functions with an integer result, that a call's arguments are computed from.
  // Ask once the whole body has been seen.
  Keys inputsOf(const clang::CallExpr* call);
  void write(Json& json);

private:
  struct Query {
    const clang::Expr* operand;
    const clang::FunctionDecl* callee;
  };
  struct TraitUse {
    const clang::TemplateDecl* trait;
    const clang::CXXRecordDecl* closure;
    clang::SourceLocation location;
  };

  const Constant* constantAt(const clang::Stmt* node);
  const Constant* macroBehind(const clang::IntegerLiteral* literal);
  const Constant* intern(uint64_t key, const clang::Expr* value, clang::SourceLocation definition,
                         llvm::function_ref<std::string()> name);
  void seeConstantsIn(const clang::Stmt* node, clang::SourceLocation use);
  void seeQuery(const clang::Expr* operand);
  void addInputs(const clang::Stmt* node, Keys& keys);

  Tree& tree;
  llvm::MapVector<const Constant*, clang::SourceLocation> constants;
  Keys layouts;
  std::vector<Query> queries;
  std::vector<TraitUse> traitUses;
  std::vector<const clang::Expr*> returned;
  llvm::DenseSet<const clang::Type*> seenTypes;
  llvm::DenseMap<const clang::VarDecl*, llvm::SmallVector<const clang::Expr*, 1>> assigned;
  llvm::DenseMap<const clang::VarDecl*, Keys> variableInputs;
};

// The variable that an expression such as `a.b[i]` is a part of.
const clang::DeclRefExpr* wholeOf(const clang::Expr* part);

} // namespace hipcheck
