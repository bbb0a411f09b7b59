//! Turns a callee's summary into the caller's terms.

use rustc_hash::FxHashMap;

use super::contents::{Contents, Fill, Range, WORD};
use super::guard::{Guard, Test};
use super::object::{Kind, Object, Origin, Region, Slot, mix};
use super::state::State;
use super::story::{Event, Story};
use super::summary::Summary;
use super::value::{Pointer, Value};
use crate::facts::Site;

#[derive(Clone, Default)]
pub struct Arguments {
    pub this: Value,
    pub parameters: Vec<Value>,
    /// Where a class is returned, and its size.
    pub result: Option<(Value, i64)>,
}

impl Arguments {
    pub fn at(&self, index: usize) -> &Value {
        self.parameters.get(index).unwrap_or(&Value::Unknown)
    }
}

pub struct Binding<'a> {
    before: State,
    guard: &'a Guard,
    arguments: &'a Arguments,
    /// Tells what this call makes from what another makes.
    call: u64,
    site: &'a Site,
    known: FxHashMap<u64, Value>,
}

impl<'a> Binding<'a> {
    pub fn new(before: &State, guard: &'a Guard, arguments: &'a Arguments, call: u64, site: &'a Site) -> Self {
        Self { before: before.clone(), guard, arguments, call, site, known: FxHashMap::default() }
    }

    /// The user wants to see their own call, not the `new` inside a library.
    fn origin(&self, origin: &Origin) -> Origin {
        let site = if origin.site.file.system { self.site } else { &origin.site };
        Origin { site: site.clone(), ..origin.clone() }
    }

    fn object(&mut self, object: &Object) -> Value {
        let id = mix(self.call, object.id());
        if let Some(known) = self.known.get(&id) {
            return known.clone();
        }
        let value = match object.kind() {
            Kind::Global(_) | Kind::Capability(_) => return object.clone().into(),
            Kind::Argument(Slot::This) => self.arguments.this.clone(),
            Kind::Argument(Slot::Parameter(index)) => self.arguments.at(*index).clone(),
            Kind::Argument(Slot::Result) => {
                self.arguments.result.as_ref().map_or(Value::Unknown, |(address, _)| address.clone())
            }
            Kind::Held { holder, offset, stride } => {
                let address = self.object(holder).moved(*offset, *stride);
                self.before.load(&address).given(self.guard)
            }
            Kind::Elements { owner, offset, origin } => {
                let origin = self.origin(origin);
                self.object(owner).map_pointers(|owner| owner.elements(*offset, origin.clone()).into())
            }
            Kind::Distance([(left, from), (right, to)]) => {
                self.object(left).moved(*from, 0).distance_to(&self.object(right).moved(*to, 0))
            }
            Kind::Allocated(origin) => Object::new(id, Kind::Allocated(self.origin(origin))).into(),
            Kind::Opaque(source) => Object::new(id, Kind::Opaque(source.clone())).into(),
            Kind::Attribute(name) => self.object(name).attribute(),
        };
        self.known.entry(id).or_insert(value.or_opaque(id)).clone()
    }

    /// 1 where the test holds, and 0 elsewhere.
    pub fn test(&mut self, test: &Test) -> Value {
        let inside = self.object(&test.subject).lies_in(test.low, test.high);
        if test.holds { inside } else { inside.negated() }
    }

    pub fn value(&mut self, value: &Value) -> Value {
        match value {
            Value::Pointer(pointer) => {
                self.object(&pointer.object).moved(pointer.offset, pointer.stride).after(&pointer.story)
            }
            Value::Choice(choice) => {
                let condition = choice.test.as_ref().map_or(Value::Unknown, |test| self.test(test));
                condition.select(&self.value(&choice.yes), &self.value(&choice.no))
            }
            _ => value.clone(),
        }
    }

    pub fn write(&mut self, summary: &Summary, state: &mut State) {
        let addresses: Vec<Value> = summary.writes.iter().map(|(object, _)| self.object(object)).collect();
        for ((_, contents), address) in summary.writes.iter().zip(&addresses) {
            for pointer in address.pointers() {
                let locate =
                    |range: Range| if pointer.stride == 0 { range.shifted(pointer.offset) } else { Range::ALL };
                contents.leaked.into_iter().for_each(|range| state.leak(&pointer.object, locate(range)));
                contents.escaped.into_iter().for_each(|range| state.escape(&pointer.object, locate(range)));
            }
        }
        if summary.runs_unseen_code {
            state.run_unseen_code(summary.loses_globals);
        }
        for ((_, contents), address) in summary.writes.iter().zip(&addresses) {
            self.write_contents(contents, address, state);
        }
        self.grant(summary, state);
    }

    pub fn grant(&mut self, summary: &Summary, state: &mut State) {
        for (object, contents) in &summary.writes {
            contents.grants.iter().for_each(|grant| state.grant(&self.object(object), grant));
        }
        if summary.registers_unknown {
            state.register_unknown();
        }
    }

    fn write_contents(&mut self, contents: &Contents, address: &Value, state: &mut State) {
        for segment in &contents.segments {
            let Range(start, end) = segment.range;
            match &segment.fill {
                Fill::Scalar(value) => {
                    let is_new_vtable = |pointer: &Pointer| {
                        matches!(pointer.object.region(), Region::Vtable(_)) && pointer.story.events().is_empty()
                    };
                    let story = if value.pointer().is_some_and(is_new_vtable) {
                        Event::Stored(self.site.clone()).into()
                    } else {
                        Story::default()
                    };
                    state.store(&address.moved(start, 0), self.value(value).after(&story), end - start);
                }
                Fill::Initial { source, shift, story } => {
                    let from = self.object(source).moved(start.wrapping_add(*shift), 0);
                    state.copy(&self.before, &address.moved(start, 0), &from, segment.range.size(), story);
                }
                Fill::Unset => {}
                fill => state.fill(address, segment.range, fill),
            }
        }
        for spread in &contents.spreads {
            let (value, size) = spread.value.as_ref().map_or((Value::Unknown, 1), |value| (self.value(value), WORD));
            state.store(&address.moved(spread.offset, spread.stride), value, size);
        }
    }
}
