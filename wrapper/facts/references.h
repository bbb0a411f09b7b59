// The functions and variables that one definition uses, with those that no statement names: the addresses inside a
// folded constant, the parts of an object that is destroyed, the entries of a vtable.
#pragma once

#include "comparables.h"

namespace hipcheck {

class References {
public:
  explicit References(Tree& tree) : tree(tree), context(tree.context) {}

  void referToOverriders(const clang::CXXRecordDecl* record);

protected:
  void refer(const clang::NamedDecl* to, clang::SourceLocation location, llvm::StringRef kind,
             const clang::CallExpr* call = nullptr);
  void referToNamed(const clang::ValueDecl* named, clang::SourceLocation location, clang::NonOdrUseReason folded,
                    llvm::StringRef usage);
  void referToValue(const clang::APValue& value, clang::QualType type, clang::SourceLocation location);
  void referToInvoked(const clang::CXXMethodDecl* invoker);
  void destroy(clang::QualType type, clang::SourceLocation location);
  void destroyParts(const clang::CXXDestructorDecl* destructor);
  // Calls are described further if `comparables` is given.
  void writeReferences(Json& json, Comparables* comparables);

  Tree& tree;
  clang::ASTContext& context;
  // What is referred to now is folded away.
  bool dead = false;

private:
  struct Reference {
    const clang::NamedDecl* to;
    clang::SourceLocation location;
    llvm::StringRef kind;
    bool dead;
    const clang::CallExpr* call = nullptr;
    llvm::StringRef usage = {};
  };

  void referToFields(const clang::APValue& value, const clang::CXXRecordDecl* record, clang::SourceLocation location);
  void writeReference(Json& json, const Reference& reference, Comparables* comparables);

  std::vector<Reference> references;
};

// Null if destroying an object of the type, or an array of them, does nothing.
const clang::CXXDestructorDecl* destructorOf(clang::QualType type);

} // namespace hipcheck
