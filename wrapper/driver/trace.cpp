#include "trace.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace hipcheck {

Trace::Trace(Preprocessor& preprocessor, Files& files, const hc_job& job)
    : preprocessor(preprocessor), files(files), job(job), precompiled(job.precompiled_segment_count) {
  if (!job.trace_macros) return;
  // Without this, the tokens of directives and of macros' arguments would pass unseen.
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([this](const Token& token) { watch(token); });
}

void Trace::addPrecompiled(ArrayRef<SourceLocation> starts) {
  for (auto [id, start] : llvm::enumerate(starts))
    if (start.isValid()) byStart[start] = id;
}

std::optional<SegmentId> Trace::segmentAt(SourceLocation location) const {
  auto after = byStart.upper_bound(preprocessor.getSourceManager().getExpansionLoc(location));
  if (location.isInvalid() || after == byStart.begin()) return std::nullopt;
  return std::prev(after)->second;
}

bool Trace::isToolchain(unsigned file) {
  if (toolchainFiles.size() <= file) toolchainFiles.resize(file + 1);
  auto holdsIt = [&](hc_text folder) { return StringRef(files[file].path).starts_with(view(folder)); };
  if (!toolchainFiles[file])
    toolchainFiles[file] = file && files[file].system && llvm::none_of(view(job.library_folders), holdsIt);
  return *toolchainFiles[file];
}

void Trace::begin(unsigned file, SourceLocation start) {
  if (!segments.empty()) finishSegment();
  segments.push_back({file, start, isToolchain(file)});
  if (start.isValid()) byStart[start] = currentId();
}

void Trace::finishSegment() {
  if (pragma) finishPragma();
  readDeferred();
  for (const IdentifierInfo* name : written.takeVector())
    current().writes.emplace_back(identifier(name).number, valueOf(name));
  tokensOwed = 0;
}

void Trace::endParse() { begin(0, {}); }

void Trace::LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind, FileID,
                             SourceLocation location) {
  unsigned number = files.number(file);
  bool enters = reason == LexedFileChangeReason::EnterFile;
  if (segments.empty()) {
    // Looked up this late, since a precompiled header has to be loaded first.
    watchedMacro = preprocessor.getIdentifierInfo(view(job.watched_macro));
    counter = preprocessor.getIdentifierInfo("__COUNTER__");
  } else if (enters) {
    current().included = number;
  }
  begin(number, enters ? preprocessor.getSourceManager().getLocForStartOfFile(file) : location);
  if (job.user_macro.size) setUserMacro(!files[number].system);
}

void Trace::FileSkipped(const FileEntryRef& file, const Token& name, SrcMgr::CharacteristicKind) {
  current().included = files.number(file);
  current().isSkipped = true;
  begin(current().file, preprocessor.getSourceManager().getExpansionLoc(name.getLocation()));
  HeaderSearch& search = preprocessor.getHeaderSearchInfo();
  if (const IdentifierInfo* guard = search.getFileInfo(file).getControllingMacro(search.getExternalLookup()))
    read(guard);
}

void Trace::InclusionDirective(SourceLocation, const Token&, StringRef spelling, bool, CharSourceRange,
                               OptionalFileEntryRef, StringRef, StringRef, const Module*, bool,
                               SrcMgr::CharacteristicKind) {
  current().spelling = spelling;
  current().isNested = openBraces || inDeclaration;
}

void Trace::HasInclude(SourceLocation, StringRef spelling, bool, OptionalFileEntryRef, SrcMgr::CharacteristicKind) {
  current().looksFor.push_back(spelling.str());
}

void Trace::PragmaDirective(SourceLocation, PragmaIntroducerKind) {
  if (pragma) finishPragma();
  if (job.trace_macros) pragma.emplace();
}

void Trace::finishPragma() {
  std::vector<std::string> words = *std::exchange(pragma, std::nullopt);
  // No callback tells of these, and they name their macro in a string.
  if (words.size() > 2 && (words[0] == "push_macro" || words[0] == "pop_macro")) {
    const IdentifierInfo* name = preprocessor.getIdentifierInfo(StringRef(words[2]).trim('"'));
    read(name);
    if (words[0] == "pop_macro") written.insert(name);
  }
  if (current().file && !current().isToolchain) current().pragmas.push_back(llvm::join(words, " "));
}

void Trace::MacroDefined(const Token& name, const MacroDirective*) {
  if (!job.trace_macros) return;
  deferred.clear();
  identifier(name.getIdentifierInfo()).touchedIn = currentId();
  written.insert(name.getIdentifierInfo());
}

void Trace::MacroUndefined(const Token& name, const MacroDefinition&, const MacroDirective*) {
  MacroDefined(name, nullptr);
}

void Trace::MacroExpands(const Token& token, const MacroDefinition& definition, SourceRange, const MacroArgs*) {
  if (!job.trace_macros) return;
  const IdentifierInfo* name = token.getIdentifierInfo();
  read(name);
  if (name == counter) written.insert(name);
  if (name == watchedMacro && definition.getMacroInfo()->getNumTokens())
    watchedValue = definition.getMacroInfo()->getReplacementToken(0).getLocation();
}

void Trace::watch(const Token& token) {
  bool reachesParser = std::exchange(tokensParsed, preprocessor.getTokenCount()) != preprocessor.getTokenCount();
  if (token.isAnnotation()) return;
  if (reachesParser) noteCode(token);
  if (watchedValue.isValid() && !current().isToolchain) noteWatchedUse(token);
  previous = token;
  if (pragma) token.is(tok::eod) ? finishPragma() : pragma->push_back(spell(token));
  // The identifiers of a skipped block are raw.
  const IdentifierInfo* name = token.is(tok::raw_identifier) ? nullptr : token.getIdentifierInfo();
  if (!name) return;
  bool mayOpenDefinition = name->isStr("define") || name->isStr("undef");
  if (mayOpenDefinition) readDeferred();
  mayOpenDefinition || !deferred.empty() ? deferred.push_back(name) : read(name);
}

void Trace::noteCode(const Token& token) {
  if (token.is(tok::eof)) return;
  current().hasCode = true;
  openBraces += token.is(tok::l_brace) - token.is(tok::r_brace);
  inDeclaration = !token.isOneOf(tok::semi, tok::r_brace);
}

// Keeps the token before the macro's value and the three after it.
void Trace::noteWatchedUse(const Token& token) {
  if (tokensOwed) {
    current().watchedUses.back().push_back(spell(token));
    --tokensOwed;
  }
  if (token.is(tok::numeric_constant) &&
      preprocessor.getSourceManager().getSpellingLoc(token.getLocation()) == watchedValue) {
    current().watchedUses.push_back({spell(previous)});
    tokensOwed = 3;
  }
}

Trace::Identifier& Trace::identifier(const IdentifierInfo* name) {
  auto [known, isNew] = identifiers.try_emplace(name, Identifier{unsigned(names.size())});
  if (isNew) names.push_back(name);
  return known->second;
}

void Trace::read(const IdentifierInfo* name) {
  Identifier& known = identifier(name);
  if (std::exchange(known.touchedIn, currentId()) != currentId()) current().reads.push_back(known.number);
}

void Trace::readDeferred() {
  for (const IdentifierInfo* name : deferred) read(name);
  deferred.clear();
}

// Zero if it is not defined.
uint64_t Trace::valueOf(const IdentifierInfo* name) const {
  if (name == counter) return preprocessor.getCounterValue();
  const MacroInfo* macro = preprocessor.getMacroInfo(name);
  if (!macro) return 0;
  uint64_t value = mix(macro->isFunctionLike(), macro->isVariadic());
  for (const IdentifierInfo* parameter : macro->params()) value = mix(value, llvm::xxh3_64bits(parameter->getName()));
  SmallString<64> buffer;
  for (const Token& token : macro->tokens())
    value = mix(value, token.isLiteral() || token.getIdentifierInfo()
                           ? llvm::xxh3_64bits(preprocessor.getSpelling(token, buffer))
                           : uint64_t(token.getKind()));
  return value | 1;
}

std::string Trace::spell(const Token& token) const {
  return token.isOneOf(tok::eod, tok::eof, tok::unknown) ? "" : llvm::json::fixUTF8(preprocessor.getSpelling(token));
}

void Trace::setUserMacro(bool isDefined) {
  IdentifierInfo* name = preprocessor.getIdentifierInfo(view(job.user_macro));
  if (name->hasMacroDefinition() == isDefined) return;
  if (!isDefined)
    return preprocessor.appendMacroDirective(
        name, new (preprocessor.getPreprocessorAllocator()) UndefMacroDirective(
                  preprocessor.getSourceManager().getLocForStartOfFile(preprocessor.getPredefinesFileID())));
  Token one;
  one.startToken();
  one.setKind(tok::numeric_constant);
  preprocessor.CreateString("1", one);
  MacroInfo* macro = preprocessor.AllocateMacroInfo(one.getLocation());
  macro->setTokens(one, preprocessor.getPreprocessorAllocator());
  macro->setDefinitionEndLoc(one.getLocation());
  preprocessor.appendDefMacroDirective(name, macro);
}

static void writeSegment(Json& json, const Segment& segment) {
  json.attribute("file", segment.file);
  json.attribute("start", segment.start.getRawEncoding());
  flag(json, "is_toolchain", segment.isToolchain);
  flag(json, "has_code", segment.hasCode);
  list(json, "reads", segment.reads);
  objects(json, "writes", segment.writes, [&](auto write) {
    json.attribute("name", write.first);
    json.attribute("value", write.second);
  });
  list(json, "pragmas", segment.pragmas);
  list(json, "looks_for", segment.looksFor);
  list(json, "watched_uses", segment.watchedUses);
  if (segment.included)
    json.attributeObject("include", [&] {
      json.attribute("file", *segment.included);
      json.attribute("spelling", llvm::json::fixUTF8(segment.spelling));
      flag(json, "is_skipped", segment.isSkipped);
      flag(json, "is_nested", segment.isNested);
    });
}

static void writeNamesOf(Json& json, const Segment& segment) {
  objects(json, "uses", segment.uses, [&](const Segment::Use& use) {
    list(json, "one_of", use.oneOf);
    if (use.reusedGiven) json.attribute("reused_given", llvm::json::Array(*use.reusedGiven));
  });
  list(json, "lookups", segment.lookups);
  list(json, "instantiation_lookups", segment.instantiationLookups);
  objects(json, "declarations", segment.declarations, [&](const Segment::Declaration& declaration) {
    json.attribute("name", declaration.name);
    json.attribute("since", declaration.since);
    list(json, "along", declaration.along);
  });
  list(json, "namespaces_used", segment.namespacesUsed);
  list(json, "namespaces_opened", segment.namespacesOpened);
  flag(json, "specializes_late", segment.specializesLate);
}

void Trace::write(Json& json) {
  json.object([&] {
    json.attribute("counter", preprocessor.getCounterValue());
    json.attributeArray("identifiers", [&] {
      for (const IdentifierInfo* name : names) json.value(name->getName());
    });
    objects(json, "segments", segments, [&](const Segment& segment) { writeSegment(json, segment); });
  });
}

void Trace::writeNames(Json& json) {
  json.array([&] {
    for (const Segment& segment : segments) json.object([&] { writeNamesOf(json, segment); });
  });
}

} // namespace hipcheck
