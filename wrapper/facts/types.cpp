// The layout of a type, and the named types that it is built from.
#include "tree.h"

#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace hipcheck {
namespace {

void writeMembers(Tree& tree, Json& json, const CXXRecordDecl* record) {
  const ASTRecordLayout& layout = tree.context.getASTRecordLayout(record);
  auto write = [&](StringRef name, uint64_t bitOffset, QualType type, SourceLocation location) {
    json.object([&] {
      json.attribute("name", name);
      json.attribute("bit_offset", bitOffset);
      json.attribute("layout", tree.layout(type));
      tree.files.locate(json, "location", location);
    });
  };
  for (const CXXBaseSpecifier& base : record->bases()) {
    const CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl();
    if (parent->isEmpty()) continue;
    CharUnits offset = base.isVirtual() ? layout.getVBaseClassOffset(parent) : layout.getBaseClassOffset(parent);
    write(qualifiedName(parent), tree.context.toBits(offset), base.getType(), base.getBeginLoc());
  }
  for (const FieldDecl* field : record->fields()) {
    StringRef name = field->getName();
    if (record->isLambda() && field->getFieldIndex() < record->capture_size()) {
      const LambdaCapture* capture = record->getCapture(field->getFieldIndex());
      name = capture->capturesVariable() ? capture->getCapturedVar()->getName() : "this";
    }
    write(name, layout.getFieldOffset(field->getFieldIndex()), field->getType(), field->getLocation());
  }
}

} // namespace

void writeLayout(Tree& tree, Json& json, QualType type) {
  json.object([&] {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    int64_t size = tree.sizeOf(type);
    json.attribute("key", tree.identity.of(type).hash);
    json.attribute("name", record ? qualifiedName(record) : tree.spell(type));
    json.attribute("size", size);
    if (size && !type->isReferenceType()) json.attribute("align", tree.context.getTypeAlignInChars(type).getQuantity());
    if (record && size) {
      tree.files.locate(json, "location", record->getLocation());
      json.attributeArray("members", [&] { writeMembers(tree, json, record); });
    } else if (const ArrayType* array = tree.context.getAsArrayType(type)) {
      json.attribute("element", tree.layout(array->getElementType()));
    } else if (type->isPointerType() || type->isReferenceType()) {
      json.attribute("pointee", tree.layout(type->getPointeeType()));
    }
    flag(json, "floating", type->isFloatingType());
  });
}

void NamedTypes::add(QualType type) {
  type = type.getCanonicalType();
  if (QualType pointee = type->getPointeeType(); !pointee.isNull()) return add(pointee);
  const TagDecl* tag = type->getBaseElementTypeUnsafe()->getAsTagDecl();
  if (!tag || !tags.insert(tag)) return;
  if (auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(tag)) add(instance->getTemplateArgs().asArray());
}

void NamedTypes::add(ArrayRef<TemplateArgument> arguments) {
  for (const TemplateArgument& argument : arguments) {
    if (argument.getKind() == TemplateArgument::Type) add(argument.getAsType());
    if (argument.getKind() == TemplateArgument::Pack) add(argument.pack_elements());
  }
}

void NamedTypes::addArgumentsOf(const FunctionDecl* function) {
  if (const TemplateArgumentList* arguments = function->getTemplateSpecializationArgs()) add(arguments->asArray());
  for (const DeclContext* outer = function->getParent(); outer->isRecord(); outer = outer->getParent())
    if (auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(outer)) add(instance->getTemplateArgs().asArray());
}

// Only those that cannot be named from the top of the file.
void NamedTypes::write(Tree& tree, Json& json, StringRef name) const {
  auto isMember = [](const TagDecl* tag) { return tag->getAccess() == AS_private || tag->getAccess() == AS_protected; };
  auto isLambda = [](const TagDecl* tag) { return isa<CXXRecordDecl>(tag) && cast<CXXRecordDecl>(tag)->isLambda(); };
  auto hidden = llvm::make_filter_range(
      tags, [&](const TagDecl* tag) { return isMember(tag) || isLambda(tag) || tag->getParentFunctionOrMethod(); });
  objects(json, name, hidden, [&](const TagDecl* tag) {
    json.attribute("key", tree.identity.of(tag).hash);
    json.attribute("name", qualifiedName(tag));
    tree.files.locate(json, "location", tag->getLocation());
    if (auto* owner = dyn_cast_or_null<FunctionDecl>(tag->getParentFunctionOrMethod()))
      json.attribute("local_to", tree.symbol(owner));
    flag(json, "non_public", isMember(tag) && !isLambda(tag));
    flag(json, "closure", isLambda(tag));
  });
}

} // namespace hipcheck
