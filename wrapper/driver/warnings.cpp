// Sema walks and evaluates each full expression once more, only to find warnings that nobody here reads.
#include "wrap.h"

#include <clang/Sema/Sema.h>

using namespace clang;

HOOK(void, Checks, Sema::CheckCompletedExpr, "_ZN5clang4Sema18CheckCompletedExprEPNS_4ExprENS_14SourceLocationEb",
     Sema&, Expr*, SourceLocation, bool) {}
