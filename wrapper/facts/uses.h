// Lists how a body uses each variable.
#pragma once

#include <clang/AST/Expr.h>

namespace hipcheck {

class UseFinder {
public:
  struct Use {
    // As `CaptureUseKind` in `src/facts/closure.rs` spells it.
    llvm::StringRef kind;
    clang::SourceLocation location;
    bool isOfThisPointer;
    bool isInConstexprIf;
  };

  explicit UseFinder(const clang::Stmt* body) { find(body, /*isDiscarded=*/true); }
  // In the order of evaluation. `this` goes by null.
  std::vector<Use> of(const clang::ValueDecl* variable) const { return uses.lookup(variable); }

private:
  void note(const clang::Expr* part, llvm::StringRef kind, clang::SourceLocation location);
  void find(const clang::Stmt* node, bool isDiscarded);
  void findInDiscardedCall(const clang::CallExpr* call);
  void findInStatement(const clang::Stmt* node);

  llvm::DenseMap<const clang::ValueDecl*, std::vector<Use>> uses;
  int constexprDepth = 0;
};

} // namespace hipcheck
