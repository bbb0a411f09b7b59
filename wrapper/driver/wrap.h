// The linker's `--wrap` routes Clang's calls of a function through a hook, if they come from another object file.
#pragma once

// Declares the hook for a method, and the original. `build.rs` reads the mangled names from the uses of this.
#define HOOK(Result, name, mangled, ...)                                                                               \
  Result original##name(__VA_ARGS__) asm("__real_" mangled);                                                           \
  Result hook##name(__VA_ARGS__) asm("__wrap_" mangled);                                                               \
  Result hook##name(__VA_ARGS__)
