// Sema walks and evaluates each full expression once more, only to find warnings that nobody here reads.
#include "wrap.h"

#include <clang/Sema/Sema.h>

using namespace clang;

HOOK(void, Checks, Sema::CheckCompletedExpr, "_ZN5clang4Sema18CheckCompletedExprEPNS_4ExprENS_14SourceLocationEb",
     Sema&, Expr*, SourceLocation, bool) {}

HOOK(void, Subscript, Sema::CheckArrayAccess, "_ZN5clang4Sema16CheckArrayAccessEPKNS_4ExprE", Sema&, const Expr*) {}

HOOK(void, Offset, Sema::CheckArrayAccess,
     "_ZN5clang4Sema16CheckArrayAccessEPKNS_4ExprES3_PKNS_18ArraySubscriptExprEbb", Sema&, const Expr*, const Expr*,
     const ArraySubscriptExpr*, bool, bool) {}
