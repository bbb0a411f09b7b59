// Sema's own checks stop at the first mistake, and leave a tree that code generation cannot use. The linker routes a
// few of its calls through `targets.cpp` and `syntax.cpp`, so that it reports them and goes on.
#pragma once

#include "../hipcheck.h"
#include "wrap.h"

#include <clang/Sema/Sema.h>
#include <llvm/ADT/SetVector.h>

namespace hipcheck {

class Names;

struct Hooks {
  using Pair = std::pair<uint32_t, uint32_t>;

  // A place where Sema was kept from reporting an error.
  struct Waiver {
    llvm::StringRef name;
    clang::SourceLocation location;
    const clang::FunctionDecl* within;
    const clang::NamedDecl* subject;
  };

  explicit Hooks(const hc_job& job);
  ~Hooks();

  // Called on an error: the candidates just refused may be its cause.
  void blame(clang::Sema& sema);

  // A worker parses one pass at a time.
  static inline Hooks* active = nullptr;

  bool likeNvcc;
  bool lazy;
  // Set while a precompiled header is made or used.
  Names* names = nullptr;
  llvm::DenseSet<Pair> relaxed;
  llvm::DenseSet<uint32_t> relaxedCallers;
  // By the function, or the global variable, that is being defined.
  llvm::DenseMap<const clang::Decl*, llvm::SmallVector<Pair, 2>> recentlyRefused;
  // These deleted a special member, which is an error only where it is used.
  llvm::SetVector<Pair> deleting;
  llvm::SetVector<Pair> blamed;
  std::vector<Waiver> waivers;
};

} // namespace hipcheck
