// Cuts a pass into segments, the stretches of a file between its includes, and logs what each takes from those before
// it and leaves for those after. This file logs the preprocessor's part, and `names.h` Sema's.
#pragma once

#include "../facts/files.h"

#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/SetVector.h>

#include <map>

namespace hipcheck {

// The segments of a precompiled header come first, and the unit's own are numbered after them.
using SegmentId = unsigned;
using SegmentIds = llvm::SmallVector<SegmentId, 2>;

struct Segment {
  // A use of something that each of `oneOf` declares.
  struct Use {
    SegmentIds oneOf;
    // For a use in an instantiation: the segments without which nobody could ask for it again.
    std::optional<SegmentIds> reusedGiven;
  };
  // `since` is the segment of its newest parameter type. A call that finds it also looks up the names in `along`.
  struct Declaration {
    uint64_t name;
    SegmentId since;
    llvm::SmallVector<uint64_t, 2> along;
  };

  unsigned file;
  clang::SourceLocation start;
  bool isToolchain;
  bool hasCode = false;
  // By the numbers of identifiers. A read is a mention of any identifier, since any may be a macro.
  std::vector<unsigned> reads = {};
  std::vector<std::pair<unsigned, uint64_t>> writes = {};
  std::vector<std::string> pragmas = {};
  std::vector<std::string> looksFor = {};
  // The tokens around each use of the job's `watched_macro`.
  std::vector<std::vector<std::string>> watchedUses = {};

  // The include that ends it, unless the file ends.
  std::optional<unsigned> included = {};
  std::string spelling = {};
  bool isSkipped = false;
  bool isNested = false;

  std::vector<Use> uses = {};
  llvm::SmallSetVector<uint64_t, 8> lookups = {}, instantiationLookups = {};
  std::vector<Declaration> declarations = {};
  llvm::SmallSetVector<uint64_t, 2> namespacesUsed = {}, namespacesOpened = {};
  bool specializesLate = false;
};

class Trace : public clang::PPCallbacks {
public:
  Trace(clang::Preprocessor& preprocessor, Files& files, const hc_job& job);

  // Where the segments of the precompiled header begin, now that it is loaded.
  void addPrecompiled(llvm::ArrayRef<clang::SourceLocation> starts);
  // Opens a last segment, for what is instantiated after the parse.
  void endParse();
  void write(Json& json);
  void writeNames(Json& json);

  SegmentId currentId() const { return precompiled + segments.size() - 1; }
  Segment& current() { return segments.back(); }
  bool owns(SegmentId id) const { return id >= precompiled; }
  Segment& operator[](SegmentId id) { return segments[id - precompiled]; }
  std::optional<SegmentId> segmentAt(clang::SourceLocation location) const;
  // It belongs to the compiler, the system or the SDK.
  bool isToolchain(clang::SourceLocation location) { return isToolchain(files.number(location)); }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                        clang::FileID, clang::SourceLocation location) override;
  void FileSkipped(const clang::FileEntryRef& file, const clang::Token& name,
                   clang::SrcMgr::CharacteristicKind) override;
  void InclusionDirective(clang::SourceLocation, const clang::Token&, llvm::StringRef spelling, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef, llvm::StringRef, llvm::StringRef,
                          const clang::Module*, bool, clang::SrcMgr::CharacteristicKind) override;
  void HasInclude(clang::SourceLocation, llvm::StringRef spelling, bool, clang::OptionalFileEntryRef,
                  clang::SrcMgr::CharacteristicKind) override;
  void PragmaDirective(clang::SourceLocation, clang::PragmaIntroducerKind) override;
  void MacroDefined(const clang::Token& name, const clang::MacroDirective*) override;
  void MacroUndefined(const clang::Token& name, const clang::MacroDefinition&, const clang::MacroDirective*) override;
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition, clang::SourceRange,
                    const clang::MacroArgs*) override;

private:
  struct Identifier {
    unsigned number;
    // The last segment to read or write it.
    SegmentId touchedIn = -1;
  };

  bool isToolchain(unsigned file);
  void begin(unsigned file, clang::SourceLocation start);
  void finishSegment();
  void watch(const clang::Token& token);
  void noteCode(const clang::Token& token);
  void noteWatchedUse(const clang::Token& token);
  void finishPragma();
  void read(const clang::IdentifierInfo* name);
  void readDeferred();
  Identifier& identifier(const clang::IdentifierInfo* name);
  uint64_t valueOf(const clang::IdentifierInfo* name) const;
  std::string spell(const clang::Token& token) const;
  void setUserMacro(bool isDefined);

  clang::Preprocessor& preprocessor;
  Files& files;
  const hc_job& job;
  const clang::IdentifierInfo *watchedMacro = nullptr, *counter = nullptr;
  std::vector<Segment> segments;
  unsigned precompiled;
  std::map<clang::SourceLocation, SegmentId> byStart;
  std::vector<std::optional<bool>> toolchainFiles;
  llvm::DenseMap<const clang::IdentifierInfo*, Identifier> identifiers;
  std::vector<const clang::IdentifierInfo*> names;
  llvm::SetVector<const clang::IdentifierInfo*> written;
  // The identifiers since a `define` or `undef`. They are no reads if that turns out to be a directive.
  std::vector<const clang::IdentifierInfo*> deferred;
  std::optional<std::vector<std::string>> pragma;
  clang::SourceLocation watchedValue;
  clang::Token previous = {};
  unsigned tokensOwed = 0, tokensParsed = 0;
  int openBraces = 0;
  bool inDeclaration = false;
};

} // namespace hipcheck
