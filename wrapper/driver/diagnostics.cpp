#include "diagnostics.h"

#include <clang/Basic/AllDiagnostics.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace hipcheck {
namespace {

StringRef nameOf(unsigned id) {
  switch (id) {
#define DIAG(name, ...)                                                                                                \
  case diag::name: return #name;
#include <clang/Basic/DiagnosticASTKinds.inc>
#include <clang/Basic/DiagnosticCommonKinds.inc>
#include <clang/Basic/DiagnosticLexKinds.inc>
#include <clang/Basic/DiagnosticParseKinds.inc>
#include <clang/Basic/DiagnosticSemaKinds.inc>
#undef DIAG
  default: return "";
  }
}

std::string format(const Diagnostic& diagnostic) {
  SmallString<128> message;
  diagnostic.FormatDiagnostic(message);
  return llvm::json::isUTF8(message) ? message.str().str() : llvm::json::fixUTF8(message);
}

bool isUnusedTemplate(const Tree& tree, const FunctionDecl* function) {
  while (const DeclContext* outer = function->getParentFunctionOrMethod()) {
    if (!isa<FunctionDecl>(outer)) return false;
    function = cast<FunctionDecl>(outer);
  }
  // Nothing tells what the users of a precompiled header will instantiate.
  if (!function->isTemplated() || function->isInvalidDecl() || tree.context.TUKind == TU_Prefix) return false;
  auto isInstance = [&](const Decl* other) {
    auto* instance = dyn_cast<FunctionDecl>(other);
    return instance && declaresSameEntity(instance->getTemplateInstantiationPattern(), function);
  };
  return llvm::none_of(tree.topLevel, isInstance) && llvm::none_of(tree.symbols.all(), isInstance);
}

} // namespace

void Diagnostics::HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) {
  if (diagnostic.getID() == diag::note_previous_definition && !records.empty())
    records.back().previous = diagnostic.getLocation();
  if (level < DiagnosticsEngine::Warning) return;
  const FunctionDecl* within = sema ? sema->getCurFunctionDecl(/*AllowLambda=*/true) : nullptr;
  if (sema && sema->getLangOpts().CUDA && level >= DiagnosticsEngine::Error) hooks.blame(*sema);
  SourceLocation origin;
  if (sema && !sema->CodeSynthesisContexts.empty()) origin = sema->CodeSynthesisContexts.front().PointOfInstantiation;
  records.push_back({diagnostic.getID(), diagnostic.getLocation(), format(diagnostic), within, false, origin});
}

std::string Diagnostics::firstError() const {
  auto isError = [](const Record& record) { return !DiagnosticIDs().isWarningOrExtension(record.id); };
  auto first = llvm::find_if(records, isError);
  return first == records.end() ? "Clang gave no reason" : first->message;
}

void Diagnostics::addDeferred() {
  DiagnosticsEngine& engine = sema->getDiagnostics();
  for (auto& [function, deferred] : sema->DeviceDeferredDiags)
    for (auto& [location, partial] : deferred) {
      if (engine.getDiagnosticIDs()->isNote(partial.getDiagID()) || engine.isIgnored(partial.getDiagID(), location))
        continue;
      size_t first = records.size();
      partial.Emit(engine.Report(location, partial.getDiagID()));
      for (Record& record : llvm::drop_begin(records, first)) record.within = function, record.deferred = true;
    }
  sema->DeviceDeferredDiags.clear();
}

void Diagnostics::write(Tree& tree, Json& json) {
  addDeferred();
  auto writeContext = [&](SourceLocation location, const FunctionDecl* within) {
    tree.files.locate(json, "location", location);
    if (within && !within->isTemplated()) json.attribute("within", tree.identity.of(within).hash);
  };
  auto writePosition = [&](StringRef name, SourceLocation location) {
    const SourceManager& sources = tree.context.getSourceManager();
    if (location.isValid()) json.attribute(name, sources.getFileLoc(location).printToString(sources));
  };
  json.object([&] {
    objects(json, "reported", std::vector(records), [&](const Record& record) {
      json.attribute("name", nameOf(record.id));
      json.attribute("message", StringRef(record.message));
      flag(json, "warning", tree.compiler.getDiagnostics().getDiagnosticIDs()->isWarningOrExtension(record.id));
      flag(json, "deferred", record.deferred);
      writeContext(record.location, record.within);
      if (record.deferred) return;
      flag(json, "semantic", record.id >= diag::DIAG_START_SEMA && record.id < diag::DIAG_START_ANALYSIS);
      flag(json, "in_unused_template",
           record.within && record.origin.isInvalid() && isUnusedTemplate(tree, record.within));
      writePosition("position", record.location);
      writePosition("origin", record.origin);
      tree.files.locate(json, "previous", record.previous);
    });
    objects(json, "waived", hooks.waivers, [&](const Hooks::Waiver& waiver) {
      json.attribute("name", waiver.name);
      if (waiver.subject) json.attribute("message", qualifiedName(waiver.subject));
      writeContext(waiver.location, waiver.within);
    });
    objects(json, "rejected_candidates", hooks.blamed, [&](Hooks::Pair pair) {
      json.attribute("caller", pair.first);
      json.attribute("callee", pair.second);
    });
  });
}

} // namespace hipcheck
