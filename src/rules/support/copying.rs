//! When a lambda means the same with a copy as with a reference.

use crate::analysis::pass::Pass;
use crate::facts::{Capture, CaptureKind, CaptureUseKind, Closure};
use crate::rules::Context;

/// Half of the 4 KiB that a kernel's arguments may take on every target, which leaves room for the others.
const MAX_CLOSURE_BYTES: i64 = 2048;
const POINTER_BYTES: i64 = 8;

pub fn copy_is_equivalent(capture: &Capture) -> bool {
    // `const float& first = device[0];` is rightly a reference.
    let is_alias = capture.is_reference;
    // `static_cast<Derived*>(this)` and `struct Row { float values[1]; }` may reach past the end of a copy.
    let may_be_larger =
        capture.uses.iter().any(|it| it.of_this_pointer) || capture.last_array_length.is_some_and(|it| it <= 1);
    let is_only_read = capture.uses.iter().all(|it| it.kind == CaptureUseKind::Read);
    let may_change = !is_only_read || capture.has_mutable_members || capture.volatile;
    let can_be_copied = capture.trivially_copyable && !capture.no_copy_constructor && capture.size > 0;
    can_be_copied && !may_change && !is_alias && !may_be_larger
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
    let has_unseen_instances = is_generic && host.facts.files[closure.location.0].path != context.source;
    let mut instances =
        host.facts.definitions().flat_map(|(_, body)| &body.closures).filter(|it| it.location == closure.location);
    !has_unseen_instances && instances.all(|instance| suits(instance) && fits(instance))
}
