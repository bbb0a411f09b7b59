//! Carries out a row of the table of memory models.

use super::calls::Invocation;
use super::contents::{Fill, Range, START, WORD};
use super::effect::Need;
use super::evidence::Grant;
use super::function::Interpreter;
use super::guard::pivotal_cases_of;
use super::object::{Kind, Object, Origin, Region};
use super::story::{Event, Story};
use super::value::Value;
use crate::analysis::models::{Copies, DeviceAttribute, Direction, Follower, Launches, Memory, Model, Models};
use crate::facts::{By, Passing, Side};

const INT_SIZE: i64 = 4;

/// The numbers of the arguments that a `printf` format reads as strings.
fn string_arguments(format: &str) -> impl Iterator<Item = usize> {
    let conversions = format.split("%%").flat_map(|part| part.split('%').skip(1));
    let consumers = conversions.flat_map(|conversion| {
        let end =
            conversion.find(|letter: char| letter.is_ascii_alphabetic() && !"hlLjzt".contains(letter)).unwrap_or(0);
        std::iter::repeat_n(false, conversion[..end].matches('*').count()).chain([conversion[end..].starts_with('s')])
    });
    (1..).zip(consumers).filter(|(_, is_string)| *is_string).map(|(index, _)| index)
}

impl Interpreter<'_, '_> {
    /// None if the row leaves the rest of the call to the function's own code.
    pub fn modelled_call(&mut self, model: &Model, call: &Invocation) -> Option<Value> {
        let by = Some(call.callee.name.as_str());
        if let Some(follower) = model.follows {
            self.follow_pointers(follower, model.sizes_scratch, call);
        }
        if model.scans {
            self.scan(call);
        }
        for address in model.device_arguments.iter().map(|index| call.arguments.at(*index)) {
            self.demand(Need::BelongTo(Side::Device), address, call.place, by);
            self.path.state.fill(address, Range::at(0, None), &Fill::Unknown);
        }
        if let Some(address) = model.registers.or(model.queries).map(|index| call.arguments.at(index)) {
            let grant = if model.queries.is_some() { Grant::Queried } else { Grant::Registered };
            self.path.state.grant(address, &grant);
            self.publish_grants();
            let others = call
                .arguments
                .parameters
                .iter()
                .zip(&call.signature.parameters)
                .filter(|(_, passing)| !passing.constant);
            for (output, passing) in others.filter(|(value, passing)| *value != address && passing.by == By::Pointer) {
                self.path.state.fill(output, Range::at(0, Some(passing.size.max(WORD))), &Fill::Unknown);
            }
        }
        if let Some(DeviceAttribute { into, attribute }) = model.reads_device_attribute {
            let (output, value) = (call.arguments.at(into), call.arguments.at(attribute).attribute());
            self.path.state.store(output, value.or_opaque(!self.here), INT_SIZE);
        }
        if let Some(memory) = model.frees.filter(|_| self.side() == Side::Host) {
            self.demand(Need::Free(memory), call.arguments.at(0), call.place, by);
        }
        model.copies.iter().for_each(|copies| self.copy(copies, call));
        model.launches.iter().for_each(|launches| self.launch_by_call(launches, call));
        if let Some(memory) = model.allocates {
            return Some(self.allocation(memory, model.into, call));
        }
        if let Some(memory) = model.storage {
            return Some(self.storage(memory, call));
        }
        if model.forwards {
            let (wrapper, passing) = match &call.signature.this {
                Some(passing) => (&call.arguments.this, passing),
                None => (call.arguments.at(0), call.signature.parameters.first()?),
            };
            let pointer = if passing.by == By::Pointer { wrapper.clone() } else { self.path.state.load(wrapper) };
            return Some(self.give(pointer, call));
        }
        for index in string_arguments(call.format).filter(|_| model.prints) {
            self.demand(Need::Follow(self.side()), call.arguments.at(index), call.place, by);
        }
        if model.erases {
            return self.erased(call);
        }
        if model.inserts {
            self.insert(call);
        }
        model.is_complete().then(|| {
            self.forget_result(&call.arguments);
            Value::Unknown
        })
    }

    fn follow_pointers(&mut self, follower: Follower, sizes_scratch: bool, call: &Invocation) {
        let side = match follower {
            Follower::Policy if self.side() == Side::Host => Models::side_by_policy(call.signature),
            Follower::Device => Some(Side::Device),
            _ => Some(self.side()),
        };
        let has_scratch = sizes_scratch && call.signature.parameters.first().is_some_and(|first| first.void);
        let only_sizes = if has_scratch { call.arguments.at(0).lies_in(0, 0) } else { Value::Integer(0) };
        let Some((side, guard)) = side.zip(self.path.guard.clone().assuming(&only_sizes, false)) else { return };
        for (index, argument) in call.arguments.parameters.iter().enumerate() {
            let address = match call.signature.parameters.get(index) {
                Some(passing) if passing.by == By::Pointer => argument.clone(),
                Some(passing) if Models::is_plain_iterator(&passing.class) => self.path.state.load(argument),
                // A builtin may have no declared parameters.
                None if index == 0 => argument.clone(),
                _ => continue,
            };
            if !self.is_plainly_right(Need::Follow(side), &address) {
                self.demand_under(guard.clone(), Need::Follow(side), &address, call.place, Some(&call.callee.name));
            }
        }
    }

    fn scan(&mut self, call: &Invocation) {
        for (index, address) in call.arguments.parameters.iter().enumerate() {
            if call.signature.parameters.get(index).is_none_or(|passing| passing.by == By::Reference && passing.number)
            {
                self.demand(Need::Follow(self.side()), address, call.place, Some(&call.callee.name));
            }
        }
    }

    fn region_of(memory: Memory, host: Region) -> Region {
        match memory {
            Memory::Host => host,
            Memory::Device => Region::Device,
            Memory::Pinned => Region::Pinned,
            Memory::Managed => Region::Managed,
            Memory::Unknown => Region::Unknown,
        }
    }

    /// Returns a pointer, or an iterator or smart pointer that begins with it.
    fn give(&mut self, pointer: Value, call: &Invocation) -> Value {
        let Some((address, _)) = &call.arguments.result else { return pointer };
        self.forget_result(&call.arguments);
        self.path.state.store(address, pointer, WORD);
        Value::Unknown
    }

    fn allocation(&mut self, memory: Memory, into: Option<usize>, call: &Invocation) -> Value {
        let heap = if self.side() == Side::Host { Region::Heap } else { Region::Device };
        let pointer = self.allocate(Self::region_of(memory, heap), call.place, Models::as_written(&call.callee.name));
        if memory == Memory::Unknown || call.callee.name == "realloc" {
            self.path.state.fill(&pointer, Range::ALL, &Fill::Unknown);
        }
        let Some(output) = into.map(|index| call.arguments.at(index)) else { return self.give(pointer, call) };
        self.demand(Need::Follow(self.side()), output, call.place, Some(&call.callee.name));
        for (pitch, passing) in call.arguments.parameters.iter().zip(&call.signature.parameters) {
            if passing.by != By::Value && passing.number && !passing.constant {
                self.path.state.store(pitch, Value::Unknown, passing.size);
            }
        }
        self.path.state.store(output, pointer, WORD);
        Value::Unknown
    }

    fn elements(&mut self, region: Region, call: &Invocation) -> Value {
        self.demand(Need::Follow(self.side()), &call.arguments.this, call.place, Some(&call.callee.name));
        let class = call.signature.this.as_ref().map_or("", |this| &this.class);
        let origin = Origin::new(region, self.pass.site(call.place), class);
        let owner = call.arguments.this.clone().or_opaque(self.here);
        owner.map_pointers(|owner| {
            let anonymous = || Object::new(self.here, Kind::Opaque(None)).elements(0, origin.clone());
            owner.elements(0, origin.clone()).or_else(anonymous).into()
        })
    }

    fn storage(&mut self, memory: Memory, call: &Invocation) -> Value {
        let first = self.elements(Self::region_of(memory, Region::Container), call);
        let is_first = ["data", "c_str", "begin", "cbegin", "front"]
            .iter()
            .any(|name| call.callee.name.ends_with(&format!("::{name}")));
        let size = if call.signature.result.by == By::Object { 1 } else { call.signature.result.size.max(1) };
        let element = match (&call.arguments.parameters[..], u32::try_from(size)) {
            _ if is_first => first,
            ([Value::Integer(index)], _) if size > 1 => first.moved(index.wrapping_mul(size), 0),
            (_, stride) => first.moved(0, stride.unwrap_or(1)),
        };
        self.give(element, call)
    }

    fn erased(&mut self, call: &Invocation) -> Option<Value> {
        let (this, class) = (&call.arguments.this, &call.signature.this.as_ref()?.class);
        if call.callee.name.ends_with("operator()") {
            let code = self.path.state.load(this);
            self.demand(Need::Call(self.side()), &code, call.place, None);
            return Some(self.library_call(call));
        }
        let code = match call.signature.parameters.first() {
            Some(source) if source.class == *class => self.path.state.load(call.arguments.at(0)),
            Some(source) if source.by == By::Value => Value::Integer(0),
            Some(_) => {
                self.path.state.escape_targets_of(call.arguments.at(0));
                self.allocate(Region::Function(self.side(), call.callee.key), call.place, class)
            }
            None => Value::Integer(0),
        };
        self.path.state.store(this, code, WORD);
        Some(this.clone())
    }

    fn insert(&mut self, call: &Invocation) {
        let (Some(item), Some(passing)) = (call.arguments.parameters.last(), call.signature.parameters.last()) else {
            return;
        };
        self.demand(Need::Follow(self.side()), item, call.place, Some(&call.callee.name));
        let slot = self.elements(Region::Unknown, call).moved(0, u32::try_from(passing.size).unwrap_or(1).max(1));
        if !passing.number {
            let source = self.path.state.clone();
            self.path.state.copy(&source, &slot, item, Some(passing.size), &Story::default());
        }
    }

    fn copy(&mut self, copies: &Copies, call: &Invocation) {
        let argument = |index: Option<usize>| index.map_or(&Value::Unknown, |index| call.arguments.at(index));
        let is_host = self.side() == Side::Host;
        for (number, direction) in (0..).zip(Direction::ALL).filter(|_| is_host) {
            let applies = match copies.direction {
                Some(fixed) => Value::Integer((fixed == direction).into()),
                None => argument(copies.kind).lies_in(number, number),
            };
            // A direction that is chosen at run time may well be chosen rightly.
            let Some(guard) = self.path.guard.clone().assuming_one_of(pivotal_cases_of(&applies)) else { continue };
            let (from, to) = direction.sides();
            for (index, side) in
                [(copies.to, to), (copies.from, from)].into_iter().filter(|(index, _)| Some(*index) != copies.symbol)
            {
                self.demand_under(
                    guard.clone(),
                    Need::BelongTo(side),
                    call.arguments.at(index),
                    call.place,
                    Some(&call.callee.name),
                );
            }
        }
        if let Some(symbol) = copies.symbol.filter(|_| is_host) {
            self.demand(Need::BeSymbol, call.arguments.at(symbol), call.place, Some(&call.callee.name));
        }
        let address = |index: usize| match argument(copies.offset) {
            _ if Some(index) != copies.symbol => call.arguments.at(index).clone(),
            Value::Integer(offset) => call.arguments.at(index).moved(*offset, 0),
            _ => call.arguments.at(index).moved(0, 1),
        };
        let size = match argument(copies.bytes) {
            Value::Integer(size) => Some((*size).max(0)),
            _ => None,
        };
        let (source, story) = (self.path.state.clone(), Event::Copied(self.pass.site(call.place)).into());
        self.path.state.copy(&source, &address(copies.to), &address(copies.from), size, &story);
        // Once a whole variable has been written, a read at any index gives something that was copied.
        let is_whole = |passing: &Passing| passing.by == By::Reference && size == Some(passing.size);
        if copies.symbol == Some(copies.to) && call.signature.parameters.get(copies.to).is_some_and(is_whole) {
            for outside in [Range(START, 0), Range::at(size.unwrap_or(0), None)] {
                self.path.state.fill(call.arguments.at(copies.to), outside, &Fill::Unset);
            }
        }
    }

    fn launch_by_call(&mut self, launches: &Launches, call: &Invocation) {
        let part = |index: usize, which: usize| match launches.offsets {
            Some(offsets) => self.path.state.load(&call.arguments.at(index).moved(offsets[which], 0)),
            None => call.arguments.at(index).clone(),
        };
        let (kernel, array) = (part(launches.kernel, 0), launches.array.map(|array| part(array, 1)));
        self.launch(&kernel, call.place, &call.arguments, &|index, state| match (&array, launches.rest) {
            (Some(array), _) => (state.load(&array.moved(index as i64 * WORD, 0)), true),
            (_, Some(first)) => {
                let by = call.signature.parameters.get(first + index).map(|passing| passing.by);
                (call.arguments.at(first + index).clone(), by == Some(By::Reference))
            }
            _ => (Value::Unknown, false),
        });
    }
}
