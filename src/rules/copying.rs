//! When a lambda means the same with a copy as with a reference.

use super::Context;
use crate::analysis::pass::Pass;
use crate::facts::{Capture, CaptureKind, Closure};

/// Half of the 4 KiB that a kernel's arguments may take on every target, which leaves room for the others.
const MAX_CLOSURE_BYTES: i64 = 2048;
const POINTER_BYTES: i64 = 8;

pub fn copy_is_equivalent(capture: &Capture) -> bool {
    // `const float& first = device[0];` is rightly a reference, and `static_cast<Derived*>(this)` needs more than a copy.
    let may_name_other_memory = capture.is_reference || capture.used_as_pointer || capture.ends_in_short_array;
    let may_change = capture.updated.is_some() || capture.exposed || capture.has_mutable_members || capture.volatile;
    let can_be_copied = capture.trivially_copyable && !capture.no_copy_constructor && capture.size > 0;
    can_be_copied && !may_change && !may_name_other_memory
}

/// An edit changes the lambda in every instantiation of the template around it, with or without a finding.
pub fn copies_suit_every_instance(
    context: &Context,
    host: &Pass,
    closure: &Closure,
    is_to_be_copied: impl Fn(&Capture) -> bool,
    suits: impl Fn(&Closure) -> bool,
) -> bool {
    let size = |capture: &Capture| match capture.kind {
        CaptureKind::Reference | CaptureKind::This if !is_to_be_copied(capture) => POINTER_BYTES,
        _ => capture.size,
    };
    let fits = |closure: &Closure| closure.captures.iter().map(size).sum::<i64>() <= MAX_CLOSURE_BYTES;
    let is_in_template = |id| host.symbol(id).function.as_ref().is_some_and(|function| function.instantiation);
    let is_generic = closure.within.is_some_and(is_in_template) || closure.outer_lambdas.iter().any(|it| it.generic);
    // Other units may instantiate a header's template with other types.
    let has_unseen_instances = is_generic && host.facts.files[closure.place.0].path != context.source;
    let mut instances =
        host.facts.definitions().flat_map(|(_, body)| &body.closures).filter(|it| it.place == closure.place);
    !has_unseen_instances && instances.all(|instance| suits(instance) && fits(instance))
}
