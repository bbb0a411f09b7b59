// Clang 22 reads `Pack...[N]` back from a precompiled header without its index, which leaves a type that equals no
// other. libcu++ builds its tuples on it.
#include "wrap.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

using namespace clang;

HOOK(QualType, PackIndexing, ASTContext::getPackIndexingType,
     "_ZNK5clang10ASTContext19getPackIndexingTypeENS_8QualTypeEPNS_4ExprEbN4llvm8ArrayRefIS1_EENS_14UnsignedOrNoneE",
     const ASTContext& context, QualType pattern, Expr* indexExpression, bool isSubstituted,
     ArrayRef<QualType> expansions, UnsignedOrNone index) {
  auto* constant = dyn_cast<ConstantExpr>(indexExpression);
  if (!index && isSubstituted && constant && !constant->isInstantiationDependent())
    if (uint64_t value = constant->getResultAsAPSInt().getLimitedValue(); value < expansions.size())
      index = unsigned(value);
  return originalPackIndexing(context, pattern, indexExpression, isSubstituted, expansions, index);
}
