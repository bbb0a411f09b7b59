// Logs how the files of a pass depend on each other, in order.
#pragma once

#include "../facts/files.h"

#include <clang/AST/DeclCXX.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

namespace hipcheck {

class Includes : public clang::PPCallbacks {
public:
  Includes(clang::Preprocessor& preprocessor, Files& files, llvm::StringRef userMacro)
      : preprocessor(preprocessor), files(files), userMacro(userMacro) {}

  // Logs the functions that add to an overload set of the precompiled header.
  void noteOverloads(const clang::Decl* declaration);
  // The pass relied on a declaration there.
  void relyOn(clang::SourceLocation declaration);
  void write(Json& json);

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason, clang::SrcMgr::CharacteristicKind, clang::FileID,
                        clang::SourceLocation) override;
  void InclusionDirective(clang::SourceLocation, const clang::Token&, llvm::StringRef spelling, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef,
                          const clang::Module*, bool, clang::SrcMgr::CharacteristicKind) override;
  void HasInclude(clang::SourceLocation, llvm::StringRef spelling, bool, clang::OptionalFileEntryRef,
                  clang::SrcMgr::CharacteristicKind) override;
  void MacroDefined(const clang::Token& name, const clang::MacroDirective* definition) override;
  void MacroUndefined(const clang::Token& name, const clang::MacroDefinition& definition,
                      const clang::MacroDirective*) override;
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange,
                    const clang::MacroArgs*) override;
  void Defined(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange) override { test(name); }
  void Ifdef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override { test(name); }
  void Ifndef(clang::SourceLocation, const clang::Token& name, const clang::MacroDefinition&) override { test(name); }

private:
  struct Event {
    llvm::StringRef kind;
    unsigned within;
    unsigned file = 0;
    const clang::IdentifierInfo* macro = nullptr;
    std::string spelling = {};
    const clang::MacroInfo* definition = nullptr;
  };

  void setUserMacro(bool isDefined);
  void test(const clang::Token& name);
  void read(const clang::IdentifierInfo* macro, const clang::MacroInfo* definition, unsigned definer);
  std::vector<unsigned> equalDefiners(const Event& event);

  clang::Preprocessor& preprocessor;
  Files& files;
  llvm::StringRef userMacro;
  unsigned current = 0;
  std::vector<Event> events;
  llvm::DenseSet<std::pair<const void*, unsigned>> seen;
};

} // namespace hipcheck
