// What is known of a function or variable without looking at its definition.
#include "tree.h"

#include <clang/AST/Attr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace hipcheck {
namespace {

// The same before and after instantiation, which moves a specialization to its pattern's definition.
const FunctionDecl* asWritten(const FunctionDecl* function) {
  if (const FunctionDecl* pattern = function->getTemplateInstantiationPattern()) function = pattern;
  const FunctionDecl* definition = function->getDefinition();
  return definition ? definition : function->getCanonicalDecl();
}

template <class Attribute> void writeAttribute(Json& json, StringRef name, const Decl* declaration) {
  if (declaration->hasAttr<Attribute>())
    json.attribute(name, hasWritten<Attribute>(declaration) ? "written" : "implied");
}

void writeKernel(Tree& tree, Json& json, const FunctionDecl* kernel) {
  json.attribute("device_name", deviceName(tree, kernel));
  objects(json, "parameters", kernel->parameters(), [&](const ParmVarDecl* parameter) {
    json.attribute("layout", tree.layout(parameter->getType()));
    tree.files.locate(json, "location", parameter->getLocation());
    flag(json, "rvalue_reference", parameter->getType()->isRValueReferenceType());
  });
  NamedTypes arguments;
  arguments.addArgumentsOf(kernel);
  arguments.write(tree, json, "arguments");
  flag(json, "member", isa<CXXMethodDecl>(kernel));
  const FunctionDecl* written = asWritten(kernel);
  flag(json, "defined",
       written->isThisDeclarationADefinition() &&
           kernel->getTemplateSpecializationKind() != TSK_ExplicitInstantiationDeclaration);
  flag(json, "defined_as_friend", written->isThisDeclarationADefinition() && written->getFriendObjectKind());
}

void writeDeviceOverloads(Json& json, const FunctionDecl* function) {
  auto isOnDevice = [](const NamedDecl* found) { return isa<FunctionDecl>(found) && found->hasAttr<CUDADeviceAttr>(); };
  DeclContextLookupResult namesakes = function->getTranslationUnitDecl()->lookup(function->getDeclName());
  objects(json, "device_overloads", llvm::make_filter_range(namesakes, isOnDevice), [&](const NamedDecl* found) {
    flag(json, "extern_c", cast<FunctionDecl>(found)->isExternC());
    flag(json, "same_type", ASTContext::hasSameType(cast<FunctionDecl>(found)->getType(), function->getType()));
  });
}

void writeWithOverridden(Tree& tree, Json& json, const CXXMethodDecl* method) {
  json.value(tree.identity.of(method).hash);
  for (const CXXMethodDecl* overridden : method->overridden_methods()) writeWithOverridden(tree, json, overridden);
}

void writeFunction(Tree& tree, Json& json, const FunctionDecl* function) {
  writeAttribute<CUDAHostAttr>(json, "host", function);
  writeAttribute<CUDADeviceAttr>(json, "device", function);
  if (function->isExternC()) writeDeviceOverloads(json, function);
  if (function->hasAttr<CUDAGlobalAttr>()) json.attributeObject("kernel", [&] { writeKernel(tree, json, function); });
  if (auto* spelling = function->getAttr<DeviceKernelAttr>())
    json.attributeObject("kernel_spelling", [&] {
      json.attribute("name", spelling->getSpelling());
      tree.files.locate(json, "location", spelling->getLocation());
    });
  json.attribute("signature", tree.identity.withoutTarget(function).hash);
  flag(json, "generated", function->isImplicit() || !function->isUserProvided());
  flag(json, "trivial", function->isTrivial());
  flag(json, "constexpr", function->isConstexpr());
  flag(json, "consteval", function->isConsteval());
  flag(json, "builtin", function->getBuiltinID());
  flag(json, "instantiation", function->isTemplateInstantiation());
  if (auto* method = dyn_cast<CXXMethodDecl>(function); method && method->getOverloadedOperator() == OO_Call)
    json.attribute(method->getParent()->isLambda() ? "closure" : "functor", tree.identity.of(method->getParent()).hash);
  if (auto* method = dyn_cast<CXXMethodDecl>(function); method && method->isVirtual())
    json.attributeArray("implements", [&] { writeWithOverridden(tree, json, method); });
  const FunctionDecl* written = asWritten(function);
  if (written->isFirstDecl() && written == written->getMostRecentDecl() && written->getInnerLocStart().isFileID())
    tree.files.locate(json, "sole_declaration", written->getInnerLocStart());
}

StringRef spaceOf(const VarDecl* variable) {
  auto isManaged = [](const AnnotateAttr* note) { return note->getAnnotation() == "managed"; };
  if (variable->hasAttr<HIPManagedAttr>() || llvm::any_of(variable->specific_attrs<AnnotateAttr>(), isManaged))
    return "managed";
  if (variable->hasAttr<CUDASharedAttr>()) return "shared";
  if (hasWritten<CUDAConstantAttr>(variable)) return "constant";
  QualType type = variable->getType();
  if (type->isCUDADeviceBuiltinSurfaceType() || type->isCUDADeviceBuiltinTextureType()) return "texture";
  if (hasWritten<CUDADeviceAttr>(variable)) return "device";
  if (variable->hasAttr<CUDAConstantAttr>()) return "promoted";
  auto* owner = dyn_cast<FunctionDecl>(variable->getDeclContext());
  bool inDeviceFunction = owner && (owner->hasAttr<CUDADeviceAttr>() || owner->hasAttr<CUDAGlobalAttr>());
  return inDeviceFunction ? "function" : "host";
}

void writeVariable(Tree& tree, Json& json, const VarDecl* variable) {
  StringRef space = spaceOf(variable);
  json.attribute("space", space);
  const VarDecl* initialized = nullptr;
  bool isConstant = variable->getType().isConstant(tree.context) && variable->getAnyInitializer(initialized) &&
                    initialized->hasConstantInitialization();
  flag(json, "constant_value", isConstant);
  flag(json, "const_qualified", variable->getType().isConstQualified());
  flag(json, "scalar", variable->getType()->isScalarType());
  flag(json, "thread_local", variable->getTLSKind() != VarDecl::TLS_None);
  if (space == "device" || space == "constant" || space == "managed") {
    json.attribute("layout", tree.layout(variable->getType()));
    flag(json, "defined", variable->isFileVarDecl() && variable->getDefinition());
    json.attribute("device_name", deviceName(tree, variable));
  }
}

const TypedefNameDecl* findAlias(const CXXRecordDecl* record, DeclarationName name) {
  if (!record || !record->hasDefinition()) return nullptr;
  if (auto* alias = record->lookup(name).find_first<TypedefNameDecl>()) return alias;
  for (const CXXBaseSpecifier& base : record->bases())
    if (auto* alias = findAlias(base.getType()->getAsCXXRecordDecl(), name)) return alias;
  return nullptr;
}

// The outermost objects inside a vendor's class that are not the vendor's, such as the functor in an iterator.
void writeForeignParts(Tree& tree, Json& json, const CXXRecordDecl* record, CharUnits offset) {
  record = record ? record->getDefinition() : nullptr;
  if (!record || record->isInvalidDecl() || !tree.identity.of(record).foreign) return;
  const ASTRecordLayout& layout = tree.context.getASTRecordLayout(record);
  if (!tree.identity.isVendor(record))
    return json.value(
        llvm::json::Array{tree.identity.of(record).hash, offset.getQuantity(), layout.getSize().getQuantity()});
  for (const CXXBaseSpecifier& base : record->bases())
    if (const CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl(); !base.isVirtual())
      writeForeignParts(tree, json, parent, offset + layout.getBaseClassOffset(parent));
  for (const FieldDecl* field : record->fields())
    writeForeignParts(tree, json, field->getType()->getAsCXXRecordDecl(),
                      offset + tree.context.toCharUnitsFromBits(layout.getFieldOffset(field->getFieldIndex())));
}

void writePassing(Tree& tree, Json& json, QualType type) {
  bool isIndirect = type->isPointerType() || type->isReferenceType();
  QualType object = isIndirect ? type->getPointeeType() : type;
  json.attribute("by", type->isPointerType()     ? "pointer"
                       : type->isReferenceType() ? "reference"
                       : type->isRecordType()    ? "object"
                                                 : "value");
  json.attribute("size", tree.sizeOf(object));
  flag(json, "constant", object.isConstQualified());
  flag(json, "number", object->isArithmeticType() || object->isEnumeralType());
  flag(json, "pointer", object->isPointerType());
  flag(json, "void", object->isVoidType());
  if (const CXXRecordDecl* record = object->getAsCXXRecordDecl()) {
    json.attribute("class", qualifiedName(record));
    flag(json, "is_vendors", tree.identity.isVendor(record));
    auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(record);
    if (instance && instance->getTemplateArgs().size() &&
        instance->getTemplateArgs()[0].getKind() == TemplateArgument::Type)
      if (const CXXRecordDecl* argument = instance->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl())
        json.attribute("first_argument", qualifiedName(argument));
    flag(json, "empty", record->hasDefinition() && record->isEmpty());
  }
}

} // namespace

std::string deviceName(Tree& tree, const NamedDecl* symbol) {
  if (!tree.deviceMangler->shouldMangleDeclName(symbol)) return symbol->getNameAsString();
  auto* kernel = dyn_cast<FunctionDecl>(symbol);
  std::string name;
  llvm::raw_string_ostream stream(name);
  tree.deviceMangler->mangleName(kernel ? GlobalDecl(kernel, KernelReferenceKind::Kernel) : GlobalDecl(symbol), stream);
  return name;
}

void writeSymbol(Tree& tree, Json& json, const NamedDecl* symbol) {
  // Whether Clang promotes a constant to the device depends on its initializer.
  if (isa<VarDecl>(symbol)) tree.instantiate(symbol);
  symbol = symbol->getMostRecentDecl();
  Key key = tree.identity.of(symbol);
  json.attribute("key", key.hash);
  json.attribute("name", qualifiedName(symbol));
  flag(json, "vendor", tree.identity.isVendor(symbol));
  flag(json, "foreign", key.foreign);
  flag(json, "external", symbol->isExternallyVisible());
  auto* function = dyn_cast<FunctionDecl>(symbol);
  auto* record = dyn_cast<CXXRecordDecl>(symbol);
  const Decl* written = function ? asWritten(function) : record ? record->getDefinition() : symbol->getCanonicalDecl();
  tree.files.locate(json, "location", written->getLocation());
  if (function)
    json.attributeObject("function", [&] { writeFunction(tree, json, function); });
  else if (auto* variable = dyn_cast<VarDecl>(symbol))
    json.attributeObject("variable", [&] { writeVariable(tree, json, variable); });
}

void writeSignature(Tree& tree, Json& json, const FunctionDecl* function) {
  json.object([&] {
    objects(json, "parameters", function->parameters(), [&](const ParmVarDecl* parameter) {
      writePassing(tree, json, parameter->getType());
      if (const CXXRecordDecl* record = parameter->getType().getNonReferenceType()->getAsCXXRecordDecl();
          record && tree.identity.isVendor(function))
        json.attributeArray("foreign_parts", [&] { writeForeignParts(tree, json, record, CharUnits::Zero()); });
    });
    json.attributeObject("result", [&] { writePassing(tree, json, function->getReturnType()); });
    auto* method = dyn_cast<CXXMethodDecl>(function);
    if (!method || !method->isImplicitObjectMemberFunction()) return;
    json.attributeObject("this", [&] { writePassing(tree, json, method->getFunctionObjectParameterReferenceType()); });
    list(json, "defined_macros", tree.definedMacros);
    json.attributeArray("aliases", [&] {
      for (const std::string& name : tree.aliases)
        if (auto* alias = findAlias(method->getParent(), &tree.context.Idents.get(name)))
          if (const CXXRecordDecl* target = alias->getUnderlyingType()->getAsCXXRecordDecl())
            json.value(llvm::json::Array{name, qualifiedName(target)});
    });
  });
}

} // namespace hipcheck
