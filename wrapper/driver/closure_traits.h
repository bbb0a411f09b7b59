// nvcc has built-in traits that tell how a lambda was annotated. The prelude builds them on `__hipcheck_closure<T>`.
#pragma once

#include <clang/AST/Decl.h>

namespace hipcheck {

// If the class is an instance of that template, gives its enumerators their values.
void fillClosureTraits(clang::TagDecl* defined);

} // namespace hipcheck
