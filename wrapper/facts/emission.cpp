// Runs Clang's code generation on the finished tree, with no optimiser, and reports what it defined.
#include "tree.h"

#include <clang/AST/DeclGroup.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

using namespace clang;

namespace hipcheck {
namespace {

void feed(Tree& tree, CodeGenerator& generator) {
  llvm::DenseSet<const Decl*> fed;
  auto feedOnce = [&](const Decl* declaration) {
    if (declaration && fed.insert(declaration).second)
      generator.HandleTopLevelDecl(DeclGroupRef(const_cast<Decl*>(declaration)));
  };
  for (const Decl* declaration : std::vector(tree.topLevel)) feedOnce(declaration);
  for (CXXRecordDecl* record : std::vector(tree.usedVtables)) generator.HandleVTable(record);
  // What came from a precompiled header never reached the consumer.
  for (const NamedDecl* symbol : tree.symbols.all()) {
    if (auto* function = dyn_cast<FunctionDecl>(symbol)) {
      if (function->hasBody(function) && function->isFromASTFile()) feedOnce(function);
    } else if (auto* variable = dyn_cast<VarDecl>(symbol)) {
      variable = variable->getDefinition();
      if (variable && variable->isFromASTFile() && variable->isFileVarDecl()) feedOnce(variable);
    } else if (auto* record = cast<CXXRecordDecl>(symbol)->getDefinition(); record->isFromASTFile()) {
      const CXXMethodDecl* key = tree.context.getCurrentKeyFunction(record);
      if (key && key->isDefined()) generator.HandleVTable(record);
    }
  }
}

void writeDefinitions(Tree& tree, Json& json, CodeGenerator& generator) {
  auto declarationOf = [&](const llvm::Value* value) -> const NamedDecl* {
    auto* global = dyn_cast<llvm::GlobalValue>(value->stripPointerCasts());
    return global ? dyn_cast_or_null<NamedDecl>(generator.GetDeclForMangledName(global->getName())) : nullptr;
  };
  for (const llvm::GlobalObject& object : generator.GetModule()->global_objects()) {
    const NamedDecl* declaration = object.isDeclaration() ? nullptr : declarationOf(&object);
    if (!declaration) continue;
    llvm::SmallSetVector<uint64_t, 8> callees;
    if (auto* function = dyn_cast<llvm::Function>(&object))
      for (const llvm::Instruction& instruction : llvm::instructions(function))
        if (auto* call = dyn_cast<llvm::CallBase>(&instruction))
          if (const NamedDecl* callee = declarationOf(call->getCalledOperand()))
            callees.insert(tree.identity.of(callee).hash);
    json.object([&] {
      json.attribute("key", tree.identity.of(declaration).hash);
      json.attribute("name", qualifiedName(declaration));
      flag(json, "function", isa<FunctionDecl>(declaration));
      list(json, "callees", callees);
    });
  }
}

} // namespace

void writeEmission(Tree& tree, Json& json, bool asText) {
  CompilerInstance& compiler = tree.compiler;
  // With diagnostics of its own, since code generation does nothing after an error.
  DiagnosticsEngine diagnostics(DiagnosticIDs::create(), compiler.getDiagnosticOpts(), new IgnoringDiagConsumer);
  diagnostics.setSourceManager(&compiler.getSourceManager());
  diagnostics.setSuppressAllDiagnostics(true);
  CodeGenOptions options;
  options.DiscardValueNames = true;
  llvm::LLVMContext llvmContext;
  std::unique_ptr<CodeGenerator> generator =
      CreateLLVMCodeGen(diagnostics, "unit", compiler.getVirtualFileSystemPtr(), compiler.getHeaderSearchOpts(),
                        compiler.getPreprocessorOpts(), options, llvmContext);
  generator->Initialize(tree.context);
  feed(tree, *generator);
  generator->HandleTranslationUnit(tree.context);
  if (!generator->GetModule()) return json.value(nullptr);
  if (!asText) return json.array([&] { writeDefinitions(tree, json, *generator); });
  std::string ir;
  llvm::raw_string_ostream stream(ir);
  generator->GetModule()->print(stream, nullptr);
  json.value(ir);
}

} // namespace hipcheck
