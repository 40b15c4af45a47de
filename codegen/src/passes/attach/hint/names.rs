//! Which hinted names an access goes through, and which a call hands on.

use std::collections::HashSet;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionValue};

use super::callee::Callee;
use super::place::{Base, Offset, Place};
use super::trace::{Places, Summaries};
use crate::ir::source::{DataPath, FunctionKind, HintedData, Receiver, SiteKind};
use crate::llvm::{self, Call, Type, Value};
use crate::passes::attach::calls::CallGraph;
use crate::passes::attach::context::{NamedArgument, PassedName, Route};
use crate::passes::attach::marks::Marked;

/// How many local objects, each pointing to the next, an argument is searched through, and how many
/// fields of each.
const MAX_NESTING: u32 = 3;
const MAX_FIELDS: usize = 256;

pub struct NameFinder<'a, 'ctx> {
    calls: &'a CallGraph<'a, 'ctx>,
    marked: &'a Marked<'ctx>,
    summaries: Summaries<'a, 'ctx>,
    /// The names that went to a function which only `reach(calls)` would enter.
    pub stopped_at_call: HashSet<u32>,
}

/// Where a function's names come from.
#[derive(Clone, Copy)]
enum Source<'a> {
    Caller(&'a [NamedArgument]),
    OwnPragmas,
}

/// A name, with the way to its data from some pointer.
type Found = (DataPath, PassedName);

impl<'a, 'ctx> NameFinder<'a, 'ctx> {
    pub fn new(
        module: &'a Module<'ctx>,
        calls: &'a CallGraph<'a, 'ctx>,
        marked: &'a Marked<'ctx>,
    ) -> Self {
        Self {
            calls,
            marked,
            summaries: Summaries::new(module, calls),
            stopped_at_call: HashSet::new(),
        }
    }

    /// The names from the caller whose data an access has the address of, and the function's own.
    pub fn of_address(
        &self,
        handed: &[NamedArgument],
        access: InstructionValue<'ctx>,
        address: Value<'ctx>,
    ) -> [Vec<PassedName>; 2] {
        [Source::Caller(handed), Source::OwnPragmas].map(|source| {
            let found = self.of_operand(source, access, address, 0, 0).into_iter();
            found.filter(|(path, _)| is_at_data(path)).map(|(_, name)| name).collect()
        })
    }

    /// The names that go into `callee` with the arguments of a call.
    pub fn of_arguments(
        &mut self,
        handed: &[NamedArgument],
        call: InstructionValue<'ctx>,
        callee: FunctionValue<'ctx>,
    ) -> Vec<NamedArgument> {
        let (arguments, mut named) =
            (Call::of(call).map(Call::arguments).unwrap_or_default(), vec![]);
        let Some(called) = Callee::of(call).filter(|it| it.function == callee) else {
            return named;
        };
        for source in [Source::Caller(handed), Source::OwnPragmas] {
            for (index, &argument) in arguments.iter().enumerate() {
                let Some(index) = called.parameter(index) else { continue };
                for part in self.address_offsets(argument.ty()) {
                    for (path, name) in self.of_operand(source, call, argument, part, MAX_NESTING) {
                        let route = self.route(callee, index, &path, name);
                        self.stopped_at_call.extend(route.is_none().then_some(name.site));
                        let name = route.map(|route| PassedName { route, ..name });
                        named.extend(name.map(|name| NamedArgument { index, part, path, name }));
                    }
                }
            }
        }
        named
    }

    /// How a name goes on into a function with argument number `index`, if it does.
    fn route(
        &self,
        callee: FunctionValue<'ctx>,
        index: usize,
        path: &DataPath,
        name: PassedName,
    ) -> Option<Route> {
        if matches!(self.calls.kind(callee), FunctionKind::Wrapper | FunctionKind::Outlined)
            || name.route == Route::Container
            || self.calls.front_end.is_in_block_of(&llvm::name_of(callee), name.site)
        {
            return Some(name.route);
        }
        let data = self.data(name.site);
        let is_holder = !path.loads.is_empty() || path.array.is_some();
        let receiver = Some(callee).filter(|&callee| is_holder && index == index_of_this(callee));
        match receiver.map(|callee| self.calls.front_end.receiver(&llvm::name_of(callee))) {
            Some(Receiver::Closure) => Some(name.route),
            Some(Receiver::Object) if name.route == Route::Block && !data.starts_at_this => {
                Some(Route::Container)
            }
            _ => data.hints.iter().any(|pragma| pragma.reach_calls).then_some(Route::Helper),
        }
    }

    fn of_operand(
        &self,
        source: Source,
        user: InstructionValue<'ctx>,
        operand: Value<'ctx>,
        part: i64,
        nesting: u32,
    ) -> Vec<Found> {
        let has_names = match source {
            Source::Caller(handed) => !handed.is_empty(),
            Source::OwnPragmas => self.marked.expression_of(user).is_some(),
        };
        if !has_names {
            return vec![];
        }
        self.of_all(
            source,
            self.summaries.tracer(self.marks(source)).places(operand, part, user),
            nesting,
        )
    }

    /// Only the hints that go with every place that a pointer may point to.
    fn of_all(&self, source: Source, places: Places<'ctx>, nesting: u32) -> Vec<Found> {
        let each: Vec<_> =
            places.iter().map(|place| self.of_place(source, place, nesting)).collect();
        let is_alike = |(path, name): &Found, (other_path, other): &Found| {
            (path == other_path || is_at_data(path) && is_at_data(other_path))
                && self.data(name.site).hints == self.data(other.site).hints
        };
        let mut shared = vec![];
        for found in each.iter().flatten() {
            if !shared.contains(found)
                && each.iter().all(|of_one| of_one.iter().any(|other| is_alike(found, other)))
            {
                shared.push(found.clone());
            }
        }
        shared
    }

    fn of_place(&self, source: Source, place: &Place<'ctx>, nesting: u32) -> Vec<Found> {
        match (place.base, source) {
            (Base::Variable(site), _) => {
                let names = self.calls.front_end.site(site).kind.names().iter();
                let find = |&site: &u32| {
                    Some((
                        place.rest_of(&self.data(site).path)?,
                        PassedName { site, route: Route::Block },
                    ))
                };
                names.filter_map(find).collect()
            }
            (Base::Parameter { index, part }, Source::Caller(handed)) => {
                let here = handed.iter().filter(|named| (named.index, named.part) == (index, part));
                here.filter_map(|named| Some((place.rest_of(&named.path)?, named.name))).collect()
            }
            (Base::Slot(slot), _) if nesting > 0 => {
                let fields =
                    slot.allocated_type().into_iter().flat_map(|ty| self.address_offsets(ty));
                let ahead = fields
                    .map(|field| field.saturating_sub(place.offset.bytes))
                    .filter(|&ahead| ahead >= 0);
                let in_field = |ahead| {
                    let field = place.clone().moved(Offset::exactly(ahead));
                    let places = self.summaries.tracer(self.marks(source)).places_held_at(field);
                    self.of_all(source, places, nesting - 1).into_iter().map(
                        move |(mut path, name)| {
                            path.loads.insert(0, ahead);
                            (path, name)
                        },
                    )
                };
                ahead.flat_map(in_field).collect()
            }
            _ => vec![],
        }
    }

    /// Where a value may hold a pointer. An ABI may pass one as an integer.
    fn address_offsets(&self, ty: Type<'ctx>) -> Vec<i64> {
        let module = self.summaries.module;
        let leaves = ty.leaves(module, MAX_FIELDS).into_iter();
        leaves
            .filter(|(_, leaf)| leaf.can_hold_address(module))
            .map(|(offset, _)| offset as i64)
            .collect()
    }

    fn marks(&self, source: Source) -> Option<&'a Marked<'ctx>> {
        matches!(source, Source::OwnPragmas).then_some(self.marked)
    }

    fn data(&self, name: u32) -> &HintedData {
        match &self.calls.front_end.site(name).kind {
            SiteKind::Name(data) => data,
            other => unreachable!("{other:?} is no name"),
        }
    }
}

/// Whether the pointer that a path starts at points into the data itself.
fn is_at_data(path: &DataPath) -> bool {
    path.loads.is_empty() && path.array.as_ref().is_none_or(|array| array.contains(&0))
}

/// The address of a result in memory comes first.
fn index_of_this(method: FunctionValue) -> usize {
    let result = Attribute::get_named_enum_kind_id("sret");
    method.get_enum_attribute(AttributeLoc::Param(0), result).is_some().into()
}
