// Records what Clang says, by the names of its diagnostics.
#pragma once

#include "../facts/tree.h"
#include "hooks.h"

namespace hipcheck {

class Diagnostics : public clang::DiagnosticConsumer {
public:
  explicit Diagnostics(Hooks& hooks) : hooks(hooks) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override;
  void write(Tree& tree, Json& json);
  std::string firstError() const;

  clang::Sema* sema = nullptr;

private:
  struct Record {
    unsigned id;
    clang::SourceLocation location;
    std::string message;
    const clang::FunctionDecl* within;
    // Sema reports it only if the function is emitted.
    bool deferred;
    // Where the instantiations that it arose in began.
    clang::SourceLocation origin;
    // Of a redefinition.
    clang::SourceLocation previous = {};
  };

  void addDeferred();

  Hooks& hooks;
  std::vector<Record> records;
};

} // namespace hipcheck
