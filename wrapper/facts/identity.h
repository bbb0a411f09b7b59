// Keys that name a declaration or a type alike in both passes and in every unit. Mangled names do not: one lambda
// that only the host sees renumbers those after it.
#pragma once

#include "files.h"

#include <clang/AST/DeclTemplate.h>

namespace hipcheck {

struct Key {
  uint64_t hash = 0;
  // It involves a declaration from outside the vocabulary's namespaces and the system's global ones.
  bool foreign = false;

  Key& operator+=(Key other) {
    hash = mix(hash, other.hash);
    foreign |= other.foreign;
    return *this;
  }
  Key& operator+=(uint64_t value) { return *this += Key{value}; }
  Key& operator+=(llvm::StringRef text);
};

class Identity {
public:
  Identity(Files& files, hc_texts namespaces);

  Key of(const clang::Decl* declaration);
  Key of(clang::QualType type);
  // Equal for functions that differ only in their target.
  Key withoutTarget(const clang::FunctionDecl* function);
  // In a system header, and in one of the vocabulary's namespaces.
  bool isVendor(const clang::Decl* declaration);

private:
  Key compute(const clang::Decl* declaration);
  Key compute(const clang::Type* type);
  Key named(const clang::NamedDecl* declaration);
  Key of(llvm::ArrayRef<clang::TemplateArgument> arguments);
  uint64_t positionOf(const clang::Decl* declaration);
  Key signatureOf(const clang::FunctionTemplateDecl* primary);

  Files& files;
  std::vector<std::string> namespaces;
  llvm::DenseMap<const void*, Key> known;
  llvm::DenseMap<const clang::FunctionDecl*, Key> signatures;
};

// Without template arguments, or inline and unnamed namespaces.
std::string qualifiedName(const clang::NamedDecl* declaration);

template <class Attribute> bool hasWritten(const clang::Decl* declaration) {
  return llvm::any_of(declaration->specific_attrs<Attribute>(), [](auto* found) { return !found->isImplicit(); });
}

} // namespace hipcheck
