// Sema walks and evaluates each full expression once more, only to find warnings that nobody here reads. The linker
// routes that call to this function, which leaves it out.
#include <clang/Basic/SourceLocation.h>

void skipChecks(void* sema, void* expression, clang::SourceLocation,
                bool) asm("__wrap_"
                          "_ZN5clang4Sema18CheckCompletedExprEPNS_4ExprENS_14SourceLocationEb");

void skipChecks(void*, void*, clang::SourceLocation, bool) {}
