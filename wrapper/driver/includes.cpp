#include "includes.h"

using namespace clang;

namespace hipcheck {

void Includes::LexedFileChanged(FileID file, LexedFileChangeReason, SrcMgr::CharacteristicKind, FileID,
                                SourceLocation) {
  current = files.number(file);
  if (!userMacro.empty()) setUserMacro(!files[current].system);
}

void Includes::setUserMacro(bool isDefined) {
  IdentifierInfo* name = preprocessor.getIdentifierInfo(userMacro);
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

void Includes::noteOverloads(const Decl* declaration) {
  if (files.isSystem(declaration->getLocation())) return;
  if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
    for (const Decl* member : cast<DeclContext>(declaration)->noload_decls()) noteOverloads(member);
  const FunctionDecl* function = declaration->getAsFunction();
  const IdentifierInfo* name = function && function->isFirstDecl() ? function->getIdentifier() : nullptr;
  if (!name || !name->isFromAST() || isa<CXXMethodDecl>(function)) return;
  auto isPrecompiled = [](const NamedDecl* other) { return other->isFromASTFile(); };
  if (llvm::any_of(function->getDeclContext()->getRedeclContext()->lookup(name), isPrecompiled))
    events.push_back({"overloads", files.number(function->getLocation()), 0, name});
}

void Includes::InclusionDirective(SourceLocation, const Token&, StringRef spelling, bool, CharSourceRange,
                                  OptionalFileEntryRef file, StringRef, StringRef, const Module*, bool,
                                  SrcMgr::CharacteristicKind) {
  if (file) events.push_back({"includes", current, files.number(*file), nullptr, spelling.str()});
}

void Includes::HasInclude(SourceLocation, StringRef spelling, bool, OptionalFileEntryRef, SrcMgr::CharacteristicKind) {
  events.push_back({"looks_for", current, 0, nullptr, spelling.str()});
}

void Includes::MacroDefined(const Token& name, const MacroDirective*) {
  if (!current || !files[current].system) events.push_back({"defines", current, 0, name.getIdentifierInfo()});
}

void Includes::MacroUndefined(const Token& name, const MacroDefinition& definition, const MacroDirective*) {
  if (definition) MacroDefined(name, nullptr);
}

void Includes::read(const IdentifierInfo* macro, const MacroInfo* definition, unsigned definer) {
  if (definer && definer != current &&
      seen.insert({definition ? definition : static_cast<const void*>(macro), current}).second)
    events.push_back({"reads", current, definer, macro, {}, definition});
}

void Includes::MacroExpands(const Token& name, const MacroDefinition& macro, SourceRange, const MacroArgs*) {
  const MacroInfo* definition = macro.getMacroInfo();
  if (definition->getDefinitionLoc().isValid())
    if (unsigned definer = files.number(definition->getDefinitionLoc()); !files[definer].system)
      read(name.getIdentifierInfo(), definition, definer);
}

void Includes::test(const Token& name) {
  const IdentifierInfo* macro = name.getIdentifierInfo();
  const MacroDirective* latest =
      macro->hadMacroDefinition() ? preprocessor.getLocalMacroDirectiveHistory(macro) : nullptr;
  if (!latest) return events.push_back({"lacks", current, 0, macro});
  unsigned definer = files.number(latest->getLocation());
  // A file that takes back its own macro leaves things as it found them.
  if (!latest->isDefined() && latest->getPrevious() && files.number(latest->getPrevious()->getLocation()) == definer)
    return;
  if (!files[definer].system || !files[current].system)
    read(macro, latest->isDefined() ? latest->getMacroInfo() : nullptr, definer);
}

void Includes::relyOn(SourceLocation declaration) {
  if (unsigned file = files.number(declaration); !files[file].system && seen.insert({nullptr, file}).second)
    events.push_back({"relies_on", 0, file});
}

std::vector<unsigned> Includes::equalDefiners(const Event& event) {
  std::vector<unsigned> definers;
  for (auto* each = preprocessor.getLocalMacroDirectiveHistory(event.macro); each; each = each->getPrevious())
    if (auto* definition = dyn_cast<DefMacroDirective>(each); definition && definition->getInfo() != event.definition)
      if (unsigned file = files.number(each->getLocation()); file != event.file && !llvm::is_contained(definers, file))
        if (definition->getInfo()->isIdenticalTo(*event.definition, preprocessor, /*Syntactically=*/true))
          definers.push_back(file);
  return definers;
}

void Includes::write(Json& json) {
  // Clang does not keep a name that was only tested, as in `#if NAME`.
  if (preprocessor.TUKind == TU_Prefix) {
    std::string words;
    for (const auto& entry : preprocessor.getIdentifierTable()) words.append(entry.getKey()).push_back(' ');
    events.push_back({"words", 0, 0, nullptr, std::move(words)});
  }
  llvm::DenseSet<std::pair<unsigned, unsigned>> written;
  json.array([&] {
    for (Event event : events) {
      if (event.kind == "lacks") {
        const MacroDirective* later = preprocessor.getLocalMacroDirectiveHistory(event.macro);
        event.file = later && later->isDefined() ? files.number(later->getLocation()) : 0;
        if (!event.file || event.file == event.within || (files[event.file].system && files[event.within].system))
          continue;
      }
      std::vector<unsigned> others = event.definition ? equalDefiners(event) : std::vector<unsigned>();
      if (event.kind == "reads" && others.empty() && !written.insert({event.within, event.file}).second) continue;
      json.object([&] {
        list(json, "equal_in", others);
        json.attribute("kind", event.kind);
        json.attribute("within", event.within);
        json.attribute("file", event.file);
        json.attribute("name", event.macro ? event.macro->getName() : StringRef(event.spelling));
      });
    }
  });
}

} // namespace hipcheck
