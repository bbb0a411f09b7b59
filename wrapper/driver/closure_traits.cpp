#include "closure_traits.h"

#include "../facts/identity.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>

using namespace clang;

namespace hipcheck {
namespace {

bool isInDeviceOnlyCode(const CXXRecordDecl* closure) {
  auto* function = dyn_cast_or_null<FunctionDecl>(closure->getParentFunctionOrMethod());
  while (function && isLambdaCallOperator(function) && !hasWritten<CUDADeviceAttr>(function))
    function = dyn_cast_or_null<FunctionDecl>(function->getParentFunctionOrMethod());
  return function && (function->hasAttr<CUDAGlobalAttr>() ||
                      (function->hasAttr<CUDADeviceAttr>() && !function->hasAttr<CUDAHostAttr>()));
}

} // namespace

void fillClosureTraits(TagDecl* defined) {
  auto* traits = dyn_cast<ClassTemplateSpecializationDecl>(defined);
  if (!traits || traits->isDependentType() || traits->getName() != "__hipcheck_closure") return;
  const CXXRecordDecl* closure = traits->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl();
  if (!closure || !closure->isLambda()) return;
  const CXXMethodDecl* call = closure->getLambdaCallOperator();
  auto* written = closure->getLambdaTypeInfo()->getType()->getAs<FunctionProtoType>();
  auto set = [&](StringRef name, bool value) {
    auto* enumerator = traits->lookup(&traits->getASTContext().Idents.get(name)).find_first<EnumConstantDecl>();
    llvm::APSInt number = enumerator->getInitVal();
    enumerator->setInitVal(traits->getASTContext(), number = value);
  };
  set("host", hasWritten<CUDAHostAttr>(call));
  set("device", hasWritten<CUDADeviceAttr>(call));
  set("in_device_code", isInDeviceOnlyCode(closure));
  set("written_result", written && written->hasTrailingReturn());
}

} // namespace hipcheck
