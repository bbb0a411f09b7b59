//! nvcc's restrictions on extended lambdas.

use super::{Rejection, why_unnameable};
use crate::analysis::directives;
use crate::analysis::pass::Pass;
use crate::analysis::reachability::target::Target;
use crate::facts::{Capture, CaptureKind, Closure, EnclosingFunction, FileOffset, HiddenType};
use crate::rules::Nvcc;

const MAX_ARRAY_DIMENSIONS: u32 = 7;
const MAKE_IT_NAMEABLE: &str = "make the type public and at namespace scope, or annotate the lambda";
const MOVE_IT: &str = "move the lambda to a public function with a plain signature, or use a functor";

struct Reason {
    message: String,
    help: &'static str,
    culprit: Option<FileOffset>,
}

impl Reason {
    fn within(self, frame: impl Fn(&str) -> String) -> Self {
        Self { message: frame(&self.message), ..self }
    }

    fn at(self, host: &Pass, file_offset: FileOffset) -> Rejection {
        let culprit = self.culprit.map(|culprit| host.locate(culprit));
        Rejection { culprit, ..Rejection::new(host.locate(file_offset), self.message, self.help) }
    }
}

pub fn check(nvcc: Nvcc, host: &Pass) -> Vec<Rejection> {
    let mut rejections = Vec::new();
    for closure in
        host.facts.definitions().flat_map(|(_, body)| &body.closures).filter(|closure| is_extended(host, closure))
    {
        let whole =
            [without_flag(nvcc), declarator(host, closure), surroundings(host, closure)].into_iter().flatten().next();
        rejections.extend(whole.map(|reason| reason.at(host, closure.location)));
        for capture in &closure.captures {
            let is_default = capture.kind == CaptureKind::Reference && !capture.explicit;
            let file_offset =
                if is_default { closure.default_capture.unwrap_or(capture.location) } else { capture.location };
            rejections.extend(captured(host, closure, capture).map(|reason| reason.at(host, file_offset)));
        }
    }
    rejections
}

fn is_extended(host: &Pass, closure: &Closure) -> bool {
    let in_device_code = closure.outer_lambdas.iter().any(|outer| outer.device && !outer.host)
        || closure
            .within
            .is_some_and(|function| matches!(host.symbol(function).target(), Target::Device | Target::Kernel));
    closure.device && !in_device_code && (closure.within.is_some() || !closure.outer_lambdas.is_empty())
}

fn first_of(reasons: impl IntoIterator<Item = (bool, &'static str, &'static str)>) -> Option<Reason> {
    reasons.into_iter().find(|(applies, ..)| *applies).map(|(_, message, help)| Reason {
        message: message.to_owned(),
        help,
        culprit: None,
    })
}

fn first_unnameable(host: &Pass, types: &[HiddenType], help: &'static str) -> Option<Reason> {
    types.iter().find_map(|hidden| {
        Some(Reason { message: why_unnameable(host, hidden)?, help, culprit: Some(hidden.location) })
    })
}

fn without_flag(nvcc: Nvcc) -> Option<Reason> {
    first_of([(
        !nvcc.extended_lambda,
        "a `__device__` lambda in host code without `--extended-lambda`",
        "add `--extended-lambda` to the command",
    )])
}

fn declarator(host: &Pass, closure: &Closure) -> Option<Reason> {
    let is_constexpr = directives::words(&closure.specifiers).any(|word| word == "constexpr");
    let named_types = if closure.host { &closure.signature_types[..] } else { &[] };
    let hidden = first_unnameable(host, named_types, "make the type public, at namespace scope");
    first_of([
        (
            closure.annotated_late,
            "an annotation after a lambda's parameters",
            "write it between the captures and the parameters",
        ),
        (
            closure.host && closure.generic,
            "a generic `__host__ __device__` lambda",
            "name the parameters' types, or make it `__device__` only",
        ),
        (is_constexpr, "an extended lambda that is declared `constexpr`", "remove `constexpr`"),
    ])
    .or(hidden.map(|it| it.within(|what| format!("{what} in the signature of a `__host__ __device__` lambda"))))
}

fn surroundings(host: &Pass, closure: &Closure) -> Option<Reason> {
    first_of([
        (
            closure.outer_lambdas.iter().any(|outer| outer.device),
            "an extended lambda inside another",
            "remove the inner lambda's annotation",
        ),
        (
            closure.outer_lambdas.iter().any(|outer| outer.generic),
            "an extended lambda inside a generic lambda",
            MOVE_IT,
        ),
        (closure.within.is_none(), "an extended lambda whose outermost lambda is not inside a function", MOVE_IT),
    ])
    .or_else(|| {
        Some(enclosing(host, closure.function.as_ref()?)?.within(|what| format!("an extended lambda in {what}")))
    })
}

/// nvcc names the lambda after the address of this function.
fn enclosing(host: &Pass, function: &EnclosingFunction) -> Option<Reason> {
    let parameters = &function.template_parameters;
    let reasons = [
        (function.special_member, "a constructor or destructor"),
        (function.non_public, "a private or protected method"),
        (function.classes.iter().any(|class| class.non_public), "a private or protected nested class"),
        (function.classes.iter().any(|class| class.unnamed), "a class without a name"),
        (function.classes.iter().any(|class| class.local), "a local class"),
        (function.deduced_result, "a function with a deduced return type"),
        (
            function.aliased_parameters.iter().any(|(argument, alias)| argument != alias),
            "a method whose template parameter is hidden by a member alias",
        ),
        (
            parameters.iter().rev().skip(1).any(|parameter| parameter.pack),
            "a template with a parameter pack that is not its last parameter",
        ),
        (parameters.iter().any(|parameter| parameter.unnamed), "a template with an unnamed parameter"),
    ];
    first_of(reasons.map(|(applies, what)| (applies, what, MOVE_IT))).or_else(|| {
        let hidden = first_unnameable(host, &function.arguments, MAKE_IT_NAMEABLE)?;
        Some(hidden.within(|what| format!("a template that is instantiated with {what}")))
    })
}

fn captured(host: &Pass, closure: &Closure, capture: &Capture) -> Option<Reason> {
    if matches!(capture.kind, CaptureKind::This | CaptureKind::Object) {
        return None;
    }
    let is_array = capture.array_rank > 0;
    let reason = first_of([
        (capture.kind == CaptureKind::Reference, "by reference", "capture by value: `[=]`"),
        (
            capture.init && closure.host,
            "with an initialiser in a `__host__ __device__` lambda",
            "declare a local variable and capture that",
        ),
        (
            capture.init && (is_array || capture.class == "std::initializer_list"),
            "as an initializer list or array",
            "capture a `std::array`",
        ),
        (capture.pack_element, "as an element of a parameter pack", "copy the pack to a tuple or to variables first"),
        (
            capture.array_rank > MAX_ARRAY_DIMENSIONS,
            "as an array of more than 7 dimensions",
            "wrap the array in a struct",
        ),
        (
            is_array && capture.no_default_constructor,
            "as an array whose elements have no default constructor",
            "wrap the array in a struct",
        ),
        (
            capture.uses.first().is_some_and(|first| first.in_constexpr_if) && !capture.explicit,
            "for the first time inside `if constexpr`",
            "name it before the `if constexpr`, or in the capture list",
        ),
    ]);
    let hidden =
        || Some(first_unnameable(host, &capture.types, MAKE_IT_NAMEABLE)?.within(|what| format!("with {what}")));
    Some(reason.or_else(hidden)?.within(|how| format!("an extended lambda that captures `{}` {how}", capture.name)))
}
