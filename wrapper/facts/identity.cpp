#include "identity.h"

#include <clang/AST/Attr.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace hipcheck {
namespace {

const NamespaceDecl* outermostNamespace(const Decl* declaration) {
  const NamespaceDecl* outermost = nullptr;
  for (const DeclContext* context = declaration->getDeclContext(); context; context = context->getParent())
    if (auto* space = dyn_cast<NamespaceDecl>(context)) outermost = space;
  return outermost;
}

std::string ownName(const NamedDecl* declaration) {
  if (auto* record = dyn_cast<CXXRecordDecl>(declaration); record && record->isLambda()) return "lambda";
  if (declaration->getIdentifier()) return declaration->getName().str();
  if (auto* tag = dyn_cast<TagDecl>(declaration))
    return tag->getTypedefNameForAnonDecl() ? tag->getTypedefNameForAnonDecl()->getName().str() : "(unnamed)";
  auto* parent = dyn_cast<NamedDecl>(declaration->getDeclContext());
  if (isa<CXXConstructorDecl>(declaration)) return ownName(parent);
  if (isa<CXXDestructorDecl>(declaration)) return "~" + ownName(parent);
  return declaration->getNameAsString();
}

// A lambda's end, since its introducer often comes from a macro that differs by side.
SourceLocation anchorOf(const Decl* declaration) {
  auto* record = dyn_cast<CXXRecordDecl>(declaration);
  const CXXMethodDecl* call = record && record->isLambda() ? record->getLambdaCallOperator() : nullptr;
  return call ? call->getEndLoc() : declaration->getLocation();
}

} // namespace

std::string qualifiedName(const NamedDecl* declaration) {
  std::string name = ownName(declaration);
  for (const DeclContext* context = declaration->getDeclContext(); context && !context->isFunctionOrMethod();
       context = context->getParent()) {
    auto* space = dyn_cast<NamespaceDecl>(context);
    if (isa<RecordDecl>(context) || (space && !space->isInline() && !space->isAnonymousNamespace()))
      name = ownName(cast<NamedDecl>(context)) + "::" + name;
  }
  return name;
}

Key& Key::operator+=(StringRef text) { return *this += llvm::xxh3_64bits(text); }

Identity::Identity(Files& files, hc_texts names) : files(files) {
  for (hc_text name : view(names)) namespaces.push_back(view(name).str());
}

bool Identity::isVendor(const Decl* declaration) {
  const NamespaceDecl* space = outermostNamespace(declaration);
  return space && llvm::is_contained(namespaces, space->getName()) && files.isSystem(declaration->getLocation());
}

Key Identity::of(const Decl* declaration) {
  declaration = declaration->getCanonicalDecl();
  if (auto found = known.find(declaration); found != known.end()) return found->second;
  Key key = compute(declaration);
  return known[declaration] = key;
}

Key Identity::of(QualType type) {
  SplitQualType split = type.getCanonicalType().split();
  auto found = known.find(split.Ty);
  Key key = found != known.end() ? found->second : compute(split.Ty);
  known[split.Ty] = key;
  if (split.Quals.hasCVRQualifiers()) key += split.Quals.getCVRQualifiers();
  return key;
}

Key Identity::named(const NamedDecl* declaration) {
  Key key = of(cast<Decl>(declaration->getDeclContext()->getRedeclContext()));
  DeclarationName name = declaration->getDeclName();
  key += name.getNameKind();
  key += name.getCXXOverloadedOperator();
  if (const IdentifierInfo* word = name.isIdentifier() ? name.getAsIdentifierInfo() : name.getCXXLiteralIdentifier())
    key += word->getName();
  if (auto* conversion = dyn_cast<CXXConversionDecl>(declaration)) key += of(conversion->getConversionType());
  if (!isa<NamespaceDecl>(declaration) && !isVendor(declaration))
    key.foreign |= outermostNamespace(declaration) || !files.isSystem(declaration->getLocation());
  return key;
}

// A macro may expand one argument several times. The declarations in those copies are told apart by their order.
uint64_t Identity::positionOf(const Decl* declaration) {
  uint64_t position = files.hash(anchorOf(declaration));
  const DeclContext* context = declaration->getDeclContext();
  if (!anchorOf(declaration).isMacroID() || !context->isFunctionOrMethod()) return position;
  unsigned copies = 0;
  for (const Decl* earlier : context->decls()) {
    if (earlier == declaration) return copies ? mix(position, copies) : position;
    copies += earlier->getKind() == declaration->getKind() && files.hash(anchorOf(earlier)) == position;
  }
  return position;
}

Key Identity::compute(const Decl* declaration) {
  if (auto* function = dyn_cast<FunctionDecl>(declaration)) {
    Key key = withoutTarget(function);
    if (hasWritten<CUDADeviceAttr>(function) && !function->hasAttr<CUDAHostAttr>()) key += "device";
    return key;
  }
  auto* name = dyn_cast<NamedDecl>(declaration);
  if (!name) return {};
  Key key = named(name);
  auto* record = dyn_cast<CXXRecordDecl>(declaration);
  auto* tag = dyn_cast<TagDecl>(declaration);
  if (record && record->isLambda()) {
    key += positionOf(declaration);
    if (auto* owner = dyn_cast_or_null<VarTemplateSpecializationDecl>(record->getLambdaContextDecl()))
      key += of(owner->getTemplateArgs().asArray());
  } else if (tag && tag->getTypedefNameForAnonDecl()) {
    key += tag->getTypedefNameForAnonDecl()->getName();
  } else if ((tag && !tag->getIdentifier()) || declaration->getDeclContext()->isFunctionOrMethod()) {
    key += positionOf(declaration);
  }
  if (auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(declaration))
    key += of(instance->getTemplateArgs().asArray());
  if (auto* instance = dyn_cast<VarTemplateSpecializationDecl>(declaration))
    key += of(instance->getTemplateArgs().asArray());
  if (auto* object = dyn_cast<TemplateParamObjectDecl>(declaration))
    key += object->getValue().getAsString(object->getASTContext(), object->getType());
  return key;
}

Key Identity::withoutTarget(const FunctionDecl* function) {
  Key key = named(function);
  if (function->isExternC() && function->getIdentifier()) return Key{0, key.foreign} += function->getName();
  if (auto* prototype = function->getType()->getAs<FunctionProtoType>()) {
    for (QualType parameter : prototype->param_types()) key += of(parameter);
    key += prototype->getMethodQuals().getCVRQualifiers() * 4 + prototype->getRefQualifier();
  }
  if (const TemplateArgumentList* arguments = function->getTemplateSpecializationArgs()) {
    key += of(arguments->asArray());
    key += signatureOf(function->getPrimaryTemplate());
  }
  return key;
}

// Two templates can have specializations with the same arguments and parameters.
Key Identity::signatureOf(const FunctionTemplateDecl* primary) {
  while (const FunctionTemplateDecl* member = primary->getInstantiatedFromMemberTemplate()) primary = member;
  const FunctionDecl* pattern = primary->getTemplatedDecl()->getCanonicalDecl();
  auto [found, isNew] = signatures.try_emplace(pattern);
  // As written, since a canonical dependent type prints as whichever of its spellings was met first.
  if (isNew) found->second += pattern->getType().getAsString();
  return found->second;
}

Key Identity::of(ArrayRef<TemplateArgument> arguments) {
  Key key;
  for (const TemplateArgument& argument : arguments) {
    key += argument.getKind();
    switch (argument.getKind()) {
    case TemplateArgument::Type: key += of(argument.getAsType()); break;
    case TemplateArgument::Declaration: key += of(argument.getAsDecl()); break;
    case TemplateArgument::Integral: key += argument.getAsIntegral().getLimitedValue(); break;
    case TemplateArgument::Pack: key += of(argument.pack_elements()); break;
    case TemplateArgument::Template:
      if (const TemplateDecl* name = argument.getAsTemplate().getAsTemplateDecl()) key += of(name);
      break;
    case TemplateArgument::StructuralValue:
      if (const APValue& value = argument.getAsStructuralValue(); value.isFloat())
        key += value.getFloat().bitcastToAPInt().getLimitedValue();
      break;
    default: break;
    }
  }
  return key;
}

Key Identity::compute(const Type* type) {
  if (auto* tag = dyn_cast<TagType>(type)) return of(tag->getDecl());
  Key key{type->getTypeClass()};
  if (auto* builtin = dyn_cast<BuiltinType>(type)) return key += builtin->getKind();
  if (auto* member = dyn_cast<MemberPointerType>(type); member && member->getMostRecentCXXRecordDecl())
    key += of(member->getMostRecentCXXRecordDecl());
  if (QualType pointee = type->getPointeeType(); !pointee.isNull()) return key += of(pointee);
  if (auto* sized = dyn_cast<ConstantArrayType>(type)) key += sized->getZExtSize();
  if (auto* array = dyn_cast<ArrayType>(type)) return key += of(array->getElementType());
  if (auto* prototype = dyn_cast<FunctionProtoType>(type)) {
    for (QualType parameter : prototype->param_types()) key += of(parameter);
    key += prototype->getMethodQuals().getCVRQualifiers() * 2 + prototype->isNothrow();
    return key += of(prototype->getReturnType());
  }
  return key += QualType(type, 0).getAsString();
}

} // namespace hipcheck
