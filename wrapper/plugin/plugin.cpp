// Hands the tree of a real compile to Rust, and Rust's findings to Clang's diagnostics.
#include "../facts/tree.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

extern "C" void hipcheck_plugin_check(const hc_compile* compile);

namespace hipcheck {
namespace {

class Consumer : public ASTConsumer {
public:
  Consumer(CompilerInstance& compiler, StringRef source, std::vector<std::string> arguments)
      : compiler(compiler), source(source), arguments(std::move(arguments)) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    llvm::append_range(topLevel, group);
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl* variable) override { topLevel.push_back(variable); }
  void HandleVTable(CXXRecordDecl* record) override { usedVtables.push_back(record); }

  void HandleTranslationUnit(ASTContext&) override {
    const LangOptions& language = compiler.getLangOpts();
    // After an error the tree has holes.
    if (!language.CUDA || compiler.getDiagnostics().hasUncompilableErrorOccurred()) return;
    const TargetOptions& target = compiler.getTargetOpts();
    std::vector<hc_text> texts;
    for (const std::string& argument : arguments) texts.push_back(text(argument));
    hc_compile compile{};
    compile.source = text(source);
    compile.cuid = text(language.CUID);
    compile.architecture = text(!language.CUDAIsDevice ? "" : target.CPU.empty() ? "the device" : target.CPU.c_str());
    compile.hip = language.HIP;
    compile.relocatable = language.GPURelocatableDeviceCode;
    compile.xnack = llvm::is_contained(target.FeaturesAsWritten, "+xnack");
    compile.standard_parallelism = language.HIPStdPar;
    compile.plugin_arguments = {texts.data(), texts.size()};
    compile.compiler = this;
    compile.open = [](void* self, hc_vocabulary vocabulary) { return static_cast<Consumer*>(self)->open(vocabulary); };
    compile.diagnose = [](void* self, const hc_diagnostic* diagnostic) {
      static_cast<Consumer*>(self)->report(*diagnostic);
    };
    hipcheck_plugin_check(&compile);
  }

private:
  Tree* open(hc_vocabulary vocabulary) {
    files.emplace(compiler.getSourceManager(), compiler.getPreprocessor().getHeaderSearchInfo(),
                  vocabulary.library_prefixes);
    tree.emplace(compiler, *files, vocabulary);
    tree->topLevel = std::move(topLevel);
    tree->usedVtables = std::move(usedVtables);
    return &*tree;
  }

  SourceLocation locate(StringRef path, unsigned offset) {
    OptionalFileEntryRef file = path.empty() ? std::nullopt : compiler.getFileManager().getOptionalFileRef(path);
    if (!file || offset > file->getSize()) return {};
    SourceManager& sources = compiler.getSourceManager();
    // Only the other pass may have read it.
    return sources.getLocForStartOfFile(sources.getOrCreateFileID(*file, SrcMgr::C_User)).getLocWithOffset(offset);
  }

  void report(const hc_diagnostic& diagnostic) {
    DiagnosticsEngine& engine = compiler.getDiagnostics();
    static constexpr DiagnosticsEngine::Level levels[] = {DiagnosticsEngine::Error, DiagnosticsEngine::Warning,
                                                          DiagnosticsEngine::Remark, DiagnosticsEngine::Note};
    DiagnosticsEngine::Level level = levels[diagnostic.level];
    // A custom diagnostic is no part of any group, so the flags are applied here.
    if (level != DiagnosticsEngine::Note) silenced = level != DiagnosticsEngine::Error && engine.getIgnoreAllWarnings();
    if (silenced) return;
    if (level == DiagnosticsEngine::Warning && engine.getWarningsAsErrors()) level = DiagnosticsEngine::Error;
    SourceLocation location = locate(view(diagnostic.path), diagnostic.offset);
    DiagnosticBuilder builder = engine.Report(location, engine.getCustomDiagID(level, "%0"));
    builder << view(diagnostic.message);
    if ((diagnostic.inserted.size || diagnostic.removed) && location.isValid())
      builder << FixItHint::CreateReplacement(
          CharSourceRange::getCharRange(location, location.getLocWithOffset(diagnostic.removed)),
          view(diagnostic.inserted));
  }

  CompilerInstance& compiler;
  std::string source;
  std::vector<std::string> arguments;
  std::vector<Decl*> topLevel;
  std::vector<CXXRecordDecl*> usedVtables;
  std::optional<Files> files;
  std::optional<Tree> tree;
  bool silenced = false;
};

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef source) override {
    return std::make_unique<Consumer>(compiler, source, arguments);
  }
  bool ParseArgs(const CompilerInstance&, const std::vector<std::string>& given) override {
    arguments = given;
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  std::vector<std::string> arguments;
};

// Every reference to Clang is weak, and so is null in a compiler that does not export it.
std::string compilerVersion() {
  auto* volatile ask = &getClangFullVersion;
  return ask ? ask() : "a compiler that does not export Clang's interface";
}

// Another release lays its classes out differently, so nothing may be registered with it. The minor number tells a
// release from the snapshots before it, which vendors ship.
[[gnu::constructor]] void registerWithClang() {
  std::string release = std::to_string(CLANG_VERSION_MAJOR) + "." + std::to_string(CLANG_VERSION_MINOR);
  std::string version = compilerVersion();
  if (version.find("version " + release + ".") == std::string::npos) {
    fprintf(stderr,
            "error: libhipcheck.so was built for Clang %s, but this is %s; compile with clang++-%d, or run the "
            "`hipcheck` program\n",
            release.c_str(), version.c_str(), CLANG_VERSION_MAJOR);
    _Exit(1);
  }
  static FrontendPluginRegistry::Add<Action> registration("hipcheck", "finds host/device mistakes");
}

} // namespace
} // namespace hipcheck
