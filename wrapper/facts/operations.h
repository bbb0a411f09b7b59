// The operations that a function is lowered to: what it does with addresses and integers, and nothing else.
#pragma once

#include "tree.h"

namespace hipcheck {

// An lvalue, or a prvalue of class type, lowers to its address.
struct Operand {
  enum Kind { Unknown, Integer, Register, Local, Parameter, This, Result, Symbol };
  Kind kind = Unknown;
  unsigned index = 0;
  // Added to the base; for an integer, its value.
  int64_t offset = 0;

  static Operand integer(int64_t value) { return {Integer, 0, value}; }
  Operand operator+(int64_t bytes) const { return kind ? Operand{kind, index, offset + bytes} : *this; }
};

struct Operation {
  enum Kind {
    Load,
    Store,
    Touch,
    Copy,
    Zero,
    Index,
    Compare,
    Literal,
    Call,
    Launch,
    VirtualCall,
    Return,
    Member,
    Watched
  };
  Kind kind;
  clang::SourceLocation location;
  // An address that is read or written, a left side, or a callee.
  Operand first;
  // A value, a source, a right side, or `this`.
  Operand second;
  // A size or a stride, in bytes.
  int64_t size = 0;
  std::optional<unsigned> target;
  llvm::StringRef relation;
  // The literal that a variadic function is given first.
  llvm::StringRef format;
  // The closure and the number of the capture that a load or store concerns.
  const clang::CXXRecordDecl* closure = nullptr;
  unsigned capture = 0;
  // The field that is selected, or the watched field or enumerator that is read.
  const clang::NamedDecl* named = nullptr;
  llvm::SmallVector<Operand, 0> arguments;
  Operand result;
};

struct Block {
  std::vector<Operation> operations;
  Operand condition;
  // Each with the value of the condition that leads there; the one without is taken otherwise.
  llvm::SmallVector<std::pair<unsigned, std::optional<int64_t>>, 2> successors;
  bool returns = false;
  bool testsLoop = false;
};

struct Local {
  const clang::ValueDecl* variable;
  clang::SourceLocation location;
  // Every access is reported, even of a value that nothing here depends on.
  bool watched = false;
  // It is incremented or added to.
  bool counts = false;
};

struct Flow {
  // In reverse postorder.
  std::vector<Block> blocks;
  std::vector<Local> locals;
  unsigned registers = 0;
  // The parameters that something is tested to be less than.
  llvm::SmallSetVector<unsigned, 2> counts;

  // Drops what only computes unused values, and writes the rest.
  void write(Tree& tree, Json& json);
};

} // namespace hipcheck
