// Sema's part of the trace: the declarations that each segment uses, the names that it looks up, and those it declares.
#pragma once

#include "../facts/tree.h"
#include "trace.h"

#include <clang/Sema/Lookup.h>

namespace hipcheck {

class Names {
public:
  // Only the segments of a header can have missed a declaration that belongs before them, so only they log lookups.
  Names(clang::Sema& sema, Trace& trace, bool logsLookups) : sema(sema), trace(trace), logsLookups(logsLookups) {}

  // `qualifier` is null in an unqualified lookup.
  void noteLookup(const clang::LookupResult& result, clang::Scope* scope, const clang::DeclContext* qualifier);
  void noteArgumentLookup(clang::DeclarationName name, clang::SourceLocation location,
                          llvm::ArrayRef<clang::Expr*> arguments);
  // Overload resolution has chosen it.
  void noteChosen(const clang::NamedDecl* function);
  // Nothing fails if a test that is not `required` does.
  void noteCompletenessTest(clang::QualType type, bool isRequired);
  // It was instantiated, or read from the precompiled header.
  void noteSpecialization(const clang::Decl* specialization);
  // Logs the declarations of the pass, and what its facts rest on.
  void finish(const Tree& tree);

private:
  using Namespaces = llvm::SmallSetVector<const clang::DeclContext*, 4>;
  enum class Subject { Found, Chosen, Definition };

  bool isInstantiating() const { return !sema.CodeSynthesisContexts.empty(); }
  bool isNewHere(Subject subject, const clang::Decl* declaration) {
    return seen.insert({declaration, trace.currentId(), unsigned(subject)}).second;
  }
  void use(SegmentIds oneOf, std::optional<SegmentIds> reusedGiven = std::nullopt);
  void useAt(clang::SourceLocation location, std::optional<SegmentIds> reusedGiven = std::nullopt);
  void useEveryDeclaration(const clang::NamedDecl* declaration, std::optional<SegmentIds> reusedGiven = std::nullopt);
  void useFound(const clang::LookupResult& result);
  void useDirectives(const clang::DeclContext* home, clang::Scope* scope, const Namespaces& searched);
  void useSymbol(const clang::NamedDecl* symbol);
  template <class Specialization> void useChoice(const Specialization* specialization);
  void addDeclaringSegments(const clang::NamedDecl* declaration, SegmentIds& segments);
  SegmentIds preconditionsOfInstantiation(NamedTypes types);

  // In `declarations.cpp`.
  uint64_t keyOf(const clang::Decl* scope);
  uint64_t keyOf(clang::DeclarationName name, const clang::Decl* scope, bool byArguments = false);
  void declare(const clang::Decl* declaration);
  void declareName(const clang::NamedDecl* declaration);
  void declareFunction(const clang::NamedDecl* declaration, const clang::FunctionDecl* function);
  void declareKey(const clang::Decl* declaration, uint64_t key, SegmentId since = 0,
                  llvm::SmallVector<uint64_t, 2> along = {});
  template <class Partial> void checkEarlierInstances(const Partial* partial);

  clang::Sema& sema;
  Trace& trace;
  bool logsLookups;
  bool isFinished = false;
  llvm::DenseSet<std::tuple<const clang::Decl*, SegmentId, unsigned>> seen;
  llvm::DenseSet<uint64_t> seenUses, seenArguments, lookedUp;
  llvm::DenseMap<const clang::Decl*, uint64_t> keys;
  llvm::MapVector<const clang::Decl*, SegmentId> specializations;
};

// The namespace that a lookup finds a member of this one in: the innermost that is neither inline nor unnamed.
const clang::DeclContext* namedNamespace(const clang::DeclContext* context);

bool isAtNamespaceScope(const clang::Decl* declaration);

} // namespace hipcheck
