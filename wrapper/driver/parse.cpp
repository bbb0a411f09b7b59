// Runs one job: from the driver's arguments to a tree, and from a tree to a precompiled header.
#include "closure_traits.h"
#include "diagnostics.h"
#include "file_system.h"
#include "names.h"

#include <clang/Basic/Stack.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/ASTWriter.h>

using namespace clang;

namespace hipcheck {
namespace {

class Saver : public PCHGenerator {
public:
  explicit Saver(CompilerInstance& compiler)
      : PCHGenerator(compiler.getPreprocessor(), compiler.getModuleCache(), "", "", std::make_shared<PCHBuffer>(),
                     compiler.getCodeGenOpts(), {}, /*AllowASTWithErrors=*/true, /*IncludeTimestamps=*/false) {}

  using PCHGenerator::getPCH;
  using PCHGenerator::getWriter;
};

class Parsed : public Tree {
public:
  Parsed(CompilerInstance& compiler, Files& files, const hc_job& job, Diagnostics& diagnostics, Trace& trace)
      : Tree(compiler, files, job.vocabulary), diagnostics(diagnostics), trace(trace) {}

  void instantiate(const Decl* declaration) override {
    Sema& sema = compiler.getSema();
    auto* function = dyn_cast<FunctionDecl>(const_cast<Decl*>(declaration));
    auto* variable = dyn_cast<VarDecl>(const_cast<Decl*>(declaration));
    if (function && function->isTemplateInstantiation() && !function->isDefined())
      sema.InstantiateFunctionDefinition(pointOf(function), function, /*Recursive=*/false, false, /*AtEndOfTU=*/true);
    else if (variable && isTemplateInstantiation(variable->getTemplateSpecializationKind()) &&
             !variable->getDefinition())
      sema.InstantiateVariableDefinition(pointOf(variable), variable, /*Recursive=*/false, false, /*AtEndOfTU=*/true);
    sema.DefineUsedVTables();
  }

  void answerAboutParse(Json& json, hc_question question) override {
    if (question == HC_DIAGNOSTICS) return diagnostics.write(*this, json);
    if (question == HC_TRACE) return trace.write(json);
    names->finish(*this);
    trace.writeNames(json);
  }

  Saver* saver = nullptr;
  Diagnostics& diagnostics;
  Trace& trace;
  std::optional<Names> names;

private:
  template <class Specialization> static SourceLocation pointOf(const Specialization* specialization) {
    SourceLocation point = specialization->getPointOfInstantiation();
    return point.isValid() ? point : specialization->getLocation();
  }
};

class Collector : public ASTConsumer, public ASTDeserializationListener {
public:
  explicit Collector(Parsed& tree) : tree(tree) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    llvm::append_range(tree.topLevel, group);
    return true;
  }
  void HandleInterestingDecl(DeclGroupRef) override {}
  void HandleCXXStaticMemberVarInstantiation(VarDecl* variable) override {
    tree.topLevel.push_back(variable);
    noteSpecialization(variable);
  }
  void HandleVTable(CXXRecordDecl* record) override { tree.usedVtables.push_back(record); }
  void HandleTagDeclDefinition(TagDecl* tag) override {
    noteSpecialization(tag);
    fillClosureTraits(tag);
  }
  void DeclRead(GlobalDeclID, const Decl* declaration) override { noteSpecialization(declaration); }
  ASTDeserializationListener* GetASTDeserializationListener() override { return this; }

  bool shouldSkipFunctionBody(Decl* declaration) override {
    const FunctionDecl* function = declaration->getAsFunction();
    return function && !function->isDefaulted() && !isa<CXXConstructorDecl, CXXDestructorDecl>(function) &&
           !function->getParentFunctionOrMethod() &&
           (function->hasAttr<CUDAGlobalAttr>() ||
            (function->hasAttr<CUDADeviceAttr>() && !function->hasAttr<CUDAHostAttr>()));
  }

private:
  void noteSpecialization(const Decl* declaration) {
    if (tree.names) tree.names->noteSpecialization(declaration);
  }

  Parsed& tree;
};

class Action : public ASTFrontendAction {
public:
  Action(const hc_job& job, Diagnostics& diagnostics) : job(job), diagnostics(diagnostics) {}

  bool finished = false;

private:
  TranslationUnitKind getTranslationUnitKind() override { return job.prefix ? TU_Prefix : TU_Complete; }

  bool BeginInvocation(CompilerInstance& compiler) override {
    if (const TargetInfo* host = compiler.getAuxTarget();
        host && job.like_nvcc && compiler.getLangOpts().CUDAIsDevice) {
      TransferrableTargetInfo& device = compiler.getTarget();
      device.LongDoubleWidth = host->LongDoubleWidth;
      device.LongDoubleAlign = host->LongDoubleAlign;
      device.LongDoubleFormat = host->LongDoubleFormat;
    }
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef) override {
    Preprocessor& preprocessor = compiler.getPreprocessor();
    files.emplace(compiler.getSourceManager(), preprocessor.getHeaderSearchInfo(), job.vocabulary.library_prefixes);
    auto trace = std::make_unique<Trace>(preprocessor, *files, job);
    tree.emplace(compiler, *files, job, diagnostics, *trace);
    preprocessor.addPPCallbacks(std::move(trace));
    auto collector = std::make_unique<Collector>(*tree);
    if (!job.prefix) return collector;
    // The source is virtual, so the header has to carry it.
    SourceManager& sources = compiler.getSourceManager();
    sources.setFileIsTransient(*sources.getFileEntryRefForID(sources.getMainFileID()));
    auto saver = std::make_unique<Saver>(compiler);
    tree->saver = saver.get();
    std::vector<std::unique_ptr<ASTConsumer>> both;
    both.push_back(std::move(collector));
    both.push_back(std::move(saver));
    return std::make_unique<MultiplexConsumer>(std::move(both));
  }

  void continueFromHeader(CompilerInstance& compiler) {
    compiler.getPreprocessor().setPredefines(view(job.predefines).str());
    compiler.getPreprocessor().setCounterValue(job.precompiled_counter);
    ASTReader& reader = *compiler.getASTReader();
    std::vector<SourceLocation> starts;
    for (uint32_t start : ArrayRef(job.precompiled_segments, job.precompiled_segment_count))
      starts.push_back(reader.TranslateSourceLocation(reader.getModuleManager().getPrimaryModule(),
                                                      SourceLocation::getFromRawEncoding(start)));
    tree->trace.addPrecompiled(starts);
  }

  // Stops short of the end of the file, where Sema would instantiate everything and judge the deferred errors.
  void ExecuteAction() override {
    CompilerInstance& compiler = getCompilerInstance();
    compiler.createSema(getTranslationUnitKind(), nullptr);
    Sema& sema = compiler.getSema();
    diagnostics.sema = &sema;
    Parser parser(compiler.getPreprocessor(), sema, job.skip_device_bodies);
    if (job.precompiled.size) continueFromHeader(compiler);
    compiler.getPreprocessor().EnterMainSourceFile();
    if (job.prefix || job.precompiled.size) Hooks::active->names = &tree->names.emplace(sema, tree->trace, job.prefix);
    parser.Initialize();
    EnterExpressionEvaluationContext evaluated(sema, Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
    // After a missing header Clang reports nothing more.
    while (parser.getCurToken().isNot(tok::eof) && !sema.getDiagnostics().hasFatalErrorOccurred()) {
      Parser::DeclGroupPtrTy group;
      auto imports = Sema::ModuleImportState::NotACXX20Module;
      parser.ParseTopLevelDecl(group, imports);
      if (group) compiler.getASTConsumer().HandleTopLevelDecl(group.get());
    }
    tree->trace.endParse();
    sema.DefineUsedVTables();
    if (!job.lazy) sema.PerformPendingInstantiations();
    for (auto [pending, point] : sema.PendingInstantiations)
      if (isa<FunctionDecl>(pending)) tree->pending.push_back(pending);
    finished = true;
    job.finish(job.context, &*tree, {});
  }

  const hc_job& job;
  Diagnostics& diagnostics;
  std::optional<Files> files;
  std::optional<Parsed> tree;
};

} // namespace
} // namespace hipcheck

using namespace hipcheck;

void hc_parse(const hc_job* job) {
  noteBottomOfStack();
  Hooks hooks(*job);
  Diagnostics diagnostics(hooks);
  auto fail = [&] { job->finish(job->context, nullptr, text(diagnostics.firstError())); };

  llvm::BumpPtrAllocator arena;
  std::vector<const char*> arguments;
  for (hc_text argument : view(job->arguments))
    arguments.push_back(llvm::StringSaver(arena).save(view(argument)).data());
  DiagnosticOptions driverOptions;
  CreateInvocationOptions options;
  options.VFS = fileSystemOf(*job);
  options.Diags = CompilerInstance::createDiagnostics(*options.VFS, driverOptions, &diagnostics, false);
  std::shared_ptr<CompilerInvocation> invocation = createInvocation(arguments, options);
  if (!invocation || options.Diags->hasErrorOccurred()) return fail();

  invocation->getDiagnosticOpts().ErrorLimit = 0;
  invocation->getLangOpts().SpellChecking = false;
  invocation->getLangOpts().CompilingPCH = job->prefix;
  invocation->getFrontendOpts().DisableFree = true;
  invocation->getPreprocessorOpts().ImplicitPCHInclude = view(job->precompiled).str();
  // The caller has compared contents, where Clang would compare times.
  invocation->getPreprocessorOpts().DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
  invocation->getPreprocessorOpts().AllowPCHWithCompilerErrors = true;
  for (ArrayRef<hc_text> rest = view(job->edited_files); !rest.empty(); rest = rest.drop_front(2))
    invocation->getPreprocessorOpts().addRemappedFile(
        view(rest[0]), llvm::MemoryBuffer::getMemBufferCopy(view(rest[1]), view(rest[0])).release());

  CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(options.VFS);
  compiler.createDiagnostics(&diagnostics, /*ShouldOwnClient=*/false);
  compiler.setVerboseOutputStream(llvm::nulls());
  Action action(*job, diagnostics);
  compiler.ExecuteAction(action);
  if (!action.finished) fail();
}

hc_text hc_save(hc_tree* tree, const uint32_t* symbols, uint64_t* saved, size_t count) {
  Sema& sema = tree->compiler.getSema();
  // Whoever reads the header would load all of these.
  sema.PendingInstantiations.clear();
  sema.DeclsToCheckForDeferredDiags.clear();
  sema.UndefinedButUsed.clear();
  Saver& saver = *static_cast<Parsed*>(tree)->saver;
  saver.HandleTranslationUnit(tree->context);
  for (size_t index = 0; index < count; ++index)
    saved[index] = saver.getWriter().getDeclID(tree->symbols[symbols[index]]).getRawValue();
  return {saver.getPCH().data(), saver.getPCH().size()};
}

void hc_restore(hc_tree* tree, const uint64_t* saved, size_t count) {
  ASTReader& reader = *tree->compiler.getASTReader();
  serialization::ModuleFile& header = reader.getModuleManager().getPrimaryModule();
  for (uint64_t id : ArrayRef(saved, count))
    tree->savedRoots.push_back(cast<NamedDecl>(reader.GetLocalDecl(header, LocalDeclID::get(reader, header, id))));
}
