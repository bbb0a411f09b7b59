// Sema walks and evaluates each full expression once more, only to find warnings that nobody here reads.
#include "wrap.h"

#include <clang/Basic/SourceLocation.h>

HOOK(void, Checks, "_ZN5clang4Sema18CheckCompletedExprEPNS_4ExprENS_14SourceLocationEb", void* /*sema*/,
     void* /*expression*/, clang::SourceLocation, bool) {}
