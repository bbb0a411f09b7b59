// The linker's `--wrap` routes Clang's calls of a function through a hook, if they come from another object file.
#pragma once

namespace hipcheck {

template <class Result, class Class, class... Arguments>
auto asMethod(Result (*)(Class&, Arguments...)) -> Result (Class::*)(Arguments...);
template <class Result, class Class, class... Arguments>
auto asMethod(Result (*)(const Class&, Arguments...)) -> Result (Class::*)(Arguments...) const;

// Instantiating it explicitly compiles only if the method has that type, and works for a private one too.
template <class Method, Method> struct HasSignature {};

} // namespace hipcheck

// Declares the hook for a method, and the original. `build.rs` reads the mangled names from the uses of this.
#define HOOK(Result, name, method, mangled, ...)                                                                       \
  Result original##name(__VA_ARGS__) asm("__real_" mangled);                                                           \
  Result hook##name(__VA_ARGS__) asm("__wrap_" mangled);                                                               \
  template struct ::hipcheck::HasSignature<decltype(::hipcheck::asMethod(hook##name)), &method>;                       \
  Result hook##name(__VA_ARGS__)
