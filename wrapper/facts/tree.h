// One parsed pass, and the numbers under which its parts have been reported.
#pragma once

#include "../lower/function.h"
#include "identity.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Mangle.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>

namespace hipcheck {

// Numbers items in the order of their first mention, and remembers which have been written.
template <class Item> class Table {
public:
  unsigned number(Item item) {
    auto [known, isNew] = numbers.try_emplace(item, items.size());
    if (isNew) items.push_back(item);
    return known->second;
  }
  Item operator[](unsigned number) const { return items[number]; }
  const std::vector<Item>& all() const { return items; }

  // Writing an item may add more.
  template <class Write> void writeNew(Json& json, llvm::StringRef name, Write write) {
    if (written == items.size()) return;
    json.attributeArray(name, [&] {
      while (written < items.size()) json.object([&] { write(Item(items[written++])); });
    });
  }

private:
  std::vector<Item> items;
  llvm::DenseMap<Item, unsigned> numbers;
  size_t written = 0;
};

struct Constant {
  uint64_t key;
  std::string name;
  int64_t value;
  clang::SourceLocation definition;
};

} // namespace hipcheck

struct hc_tree {
  hc_tree(clang::CompilerInstance& compiler, hipcheck::Files& files, hc_vocabulary vocabulary);
  virtual ~hc_tree() = default;

  // Gives a specialization its definition, where the owner of the tree allows that.
  virtual void instantiate(const clang::Decl*) {}
  virtual void answerAboutParse(hipcheck::Json& json, hc_question) { json.value(nullptr); }

  // A function, a variable with static storage, or a class standing for its vtable.
  unsigned symbol(const clang::NamedDecl* declaration) {
    return symbols.number(llvm::cast<clang::NamedDecl>(declaration->getCanonicalDecl()));
  }
  unsigned layout(clang::QualType type) { return layouts.number(type.getCanonicalType().getUnqualifiedType()); }
  // Zero if it is not known.
  int64_t sizeOf(clang::QualType type) const;
  std::string spell(clang::QualType type) const;

  clang::CompilerInstance& compiler;
  clang::ASTContext& context;
  hipcheck::Files& files;
  hipcheck::Identity identity;
  std::vector<std::string> aliases;
  llvm::StringSet<> watchedNames;
  // Those of them that are macros at the end of the pass.
  std::vector<std::string> definedMacros;
  std::unique_ptr<clang::MangleContext> deviceMangler;

  // What Clang handed to its consumer, in order.
  std::vector<clang::Decl*> topLevel;
  std::vector<clang::CXXRecordDecl*> usedVtables;
  // Instantiations that Sema has put off.
  std::vector<const clang::Decl*> pending;
  // Those of a precompiled header's roots that the job asked for.
  std::vector<const clang::NamedDecl*> savedRoots;

  hipcheck::Table<const clang::NamedDecl*> symbols;
  // Each with the number of the field that it was reached through, or `hc_none`.
  hipcheck::Table<std::pair<const clang::FieldDecl*, uint32_t>> fields;
  hipcheck::Table<clang::QualType> layouts;
  hipcheck::Table<const hipcheck::Constant*> constants;
  llvm::DenseMap<uint64_t, std::unique_ptr<hipcheck::Constant>> constantsByKey;
  // Every instantiation has the literals of its template, and following one through its macros is slow.
  llvm::DenseMap<clang::SourceLocation, const hipcheck::Constant*> constantsByLiteral;
  std::string answer;
  hipcheck::Function lowered;
};

namespace hipcheck {

using Tree = hc_tree;

void writeRoots(Tree& tree, Json& json);
void writeSymbol(Tree& tree, Json& json, const clang::NamedDecl* symbol);
void writeSignature(Tree& tree, Json& json, const clang::FunctionDecl* function);
void writeBody(Tree& tree, Json& json, const clang::NamedDecl* symbol);
void writeClosure(Tree& tree, Json& json, const clang::LambdaExpr* lambda);
void writeLayout(Tree& tree, Json& json, clang::QualType type);
void writeEmission(Tree& tree, Json& json, bool asText);

// Fills `tree.lowered`. False if there is nothing to lower.
bool lower(Tree& tree, const clang::NamedDecl* symbol);

// The classes and enumerations that some types are built from.
class NamedTypes {
public:
  void add(clang::QualType type);
  void add(llvm::ArrayRef<clang::TemplateArgument> arguments);
  // Those of a function's template arguments, its classes' included.
  void addArgumentsOf(const clang::FunctionDecl* function);
  llvm::ArrayRef<const clang::TagDecl*> all() const { return tags.getArrayRef(); }
  void write(Tree& tree, Json& json, llvm::StringRef name) const;

private:
  llvm::SmallSetVector<const clang::TagDecl*, 8> tags;
};

// The name that device code generation gives to a kernel or a variable.
std::string deviceName(Tree& tree, const clang::NamedDecl* symbol);

// The method that a call is known to reach, or null if the vtable decides.
const clang::CXXMethodDecl* staticTarget(const clang::CXXMethodDecl* method, const clang::Expr* object, bool qualified);

// The name or operator that is called, or else the expression that an implicit call is made on.
clang::SourceLocation locationOf(const clang::CallExpr* call);

// Calls such as `std::move`, which Clang replaces with their first argument.
bool yieldsItsArgument(const clang::CallExpr* call);

} // namespace hipcheck
