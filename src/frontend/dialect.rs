//! Sorts Clang's errors into those that leave the tree whole, and those that end the check.

use crate::facts::Diagnostic;

/// Prefixes of Clang's names.
const ABOUT_TARGETS: &[&str] = &[
    "err_asm_invalid_",
    "err_asm_unknown_register_name",
    "err_capture_bad_target",
    "err_cuda_device_exceptions",
    "err_cuda_extern_shared",
    "err_cuda_grid_constant",
    "err_cuda_host_shared",
    "err_cuda_nonstatic_constdev",
    "err_cuda_unattributed_constexpr_cannot_overload_device",
    "err_cuda_vla",
    "err_dynamic_var_init",
    "err_hidden_device_kernel",
    "err_ref_bad_target",
    "err_shared_var_init",
    "err_target_unsupported_type",
    "err_thread_unsupported",
    "err_va_arg_in_device",
    "err_variadic_device_fn",
];

/// nvcc lets these pass, and Clang recovers from them.
const LET_PASS_BY_NVCC: &[&str] = &[
    "err_goto_into_protected_scope",
    "err_missing_dependent_template_keyword",
    "err_pragma_loop_compatibility",
    "err_pragma_loop_precedes_nonloop",
    "err_requires_positive_value",
    "err_switch_into_protected_scope",
];

/// Narrowing is the one warning that Clang treats as an error and nvcc does not. Without any, Clang does less work.
pub fn warning_flags(wants_narrowing: bool) -> &'static [&'static str] {
    if wants_narrowing { &["-Wc++11-narrowing", "-Wno-error=c++11-narrowing"] } else { &["-w"] }
}

/// Clang would refuse the code, but hipcheck can go on.
pub fn is_recoverable(diagnostic: &Diagnostic) -> bool {
    if diagnostic.warning {
        return diagnostic.name.contains("narrowing");
    }
    // A syntax error may have thrown the parser off, beyond the template.
    let is_contained = diagnostic.in_unused_template && diagnostic.semantic;
    let is_listed = ABOUT_TARGETS.iter().chain(LET_PASS_BY_NVCC).any(|prefix| diagnostic.name.starts_with(prefix));
    diagnostic.deferred || is_contained || is_listed
}

/// `misspelt_kernels` says that some function has a kernel attribute other than `__global__`: launching it is then
/// part of that mistake.
pub fn is_fatal(diagnostic: &Diagnostic, misspelt_kernels: bool) -> bool {
    let is_explained = misspelt_kernels && diagnostic.name == "err_kern_call_not_global_function";
    !diagnostic.warning && !is_recoverable(diagnostic) && !is_explained
}
