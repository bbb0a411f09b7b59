// Sema's own checks of targets, which stop at the first mistake and leave a tree that code generation cannot use.
// The linker routes a few of Sema's calls through `hooks.cpp`, so that it reports them and goes on.
#pragma once

#include "../hipcheck.h"

#include <clang/AST/Decl.h>
#include <llvm/ADT/SetVector.h>

namespace hipcheck {

struct Hooks {
  using Pair = std::pair<uint32_t, uint32_t>;

  // A place where Sema was kept from reporting an error.
  struct Waiver {
    llvm::StringRef name;
    clang::SourceLocation location;
    const clang::FunctionDecl* within;
    const clang::FunctionDecl* subject;
  };

  explicit Hooks(const hc_job& job);
  ~Hooks();

  // Called on an error in `function`: the candidates just refused there may be its cause.
  void blame(const clang::FunctionDecl* function);

  bool mergeTargets;
  llvm::DenseSet<Pair> relaxed;
  llvm::DenseSet<uint32_t> relaxedCallers;
  llvm::DenseMap<const clang::FunctionDecl*, llvm::SmallVector<Pair, 2>> recentlyRefused;
  llvm::SetVector<Pair> blamed;
  std::vector<Waiver> waivers;
};

} // namespace hipcheck
