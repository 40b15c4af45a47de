//! The one channel that a compile's decisions leave by. It gives each the user's line, prints it as
//! a remark, and keeps a record for `atomtool explain`. With no listener it does nothing.

mod advice;
mod combining;
mod describe;
mod locate;
pub mod record;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use atomcc_pragma::AtomicOptions;
use atomcc_pragma::flags::Flags;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionValue};

use self::combining::{COMBINING, Combining};
use self::locate::{Code, Locator, Use};
use self::record::{Atomic, Compile, Ir, Lowering, Origin, Setting};
use crate::attach::nvvm;
use crate::decide::{Promise, predict};
use crate::llvm::{self, Access, BlockProfile, InstructionExt, Metadata, SourceFunction};
use crate::lower::{Options, Remark, Rewrite, Ruling, Sink, lower};
use crate::pipeline::PASS;
use crate::read::{Machine, Reader};
use crate::site::{Order, Site, Space, Ty};
use crate::{Diagnostic, hint, metadata, raise, remark};

/// While a record is kept, an atomic has this metadata: its number in [`Recorder::origins`].
const ORIGINS: &str = "atomcc-report.origins";

#[derive(Default)]
pub struct Channel {
    wrappers: OnceCell<HashSet<SourceFunction>>,
    /// Unrolling, inlining and run-time orderings make many atomics of one in the source.
    said: RefCell<HashSet<(record::Place, String)>>,
    recorder: Option<Recorder>,
}

struct Recorder {
    command_line: AtomicOptions,
    /// Printing an instruction takes a pass over its function, so it is done only on request.
    lists_ir: bool,
    origins: RefCell<Vec<Vec<Setting>>>,
    combinings: RefCell<Vec<Combining>>,
    compile: RefCell<Compile>,
    deliver: Box<dyn Fn(&Compile)>,
}

/// Says where an atomic's options are from. The optimiser ignores this metadata.
pub(crate) fn set_origins(atomic: InstructionValue, number: Option<u32>) {
    if let Some(number) = number {
        set_number(atomic, ORIGINS, number);
    }
}

fn set_number(on: InstructionValue, kind: &str, number: u32) {
    let context = on.context();
    let node = Metadata::node(context, &[Metadata::integer(context, number)]);
    on.attach(context.get_kind_id(kind), Some(node));
}

fn number_on(instruction: InstructionValue, kind: &str) -> Option<usize> {
    let node = instruction.attachment(instruction.context().get_kind_id(kind))?;
    Some(node.operands()?.first()?.as_integer()? as usize)
}

impl Channel {
    /// A channel that hands its records to `deliver` when the compile has decided everything.
    pub fn recording(flags: &Flags, deliver: impl Fn(&Compile) + 'static) -> Self {
        let (origins, combinings, compile) = Default::default();
        let (command_line, lists_ir) = (flags.options, flags.report_ir);
        let recorder = Recorder {
            command_line,
            lists_ir,
            origins,
            combinings,
            compile,
            deliver: Box::new(deliver),
        };
        Self { recorder: Some(recorder), ..Self::default() }
    }

    /// Notes the wrappers of a module that nothing has been inlined in, by their names in the IR.
    pub fn learn_wrappers(&self, module: &Module, is_wrapper: impl Fn(&str) -> bool) {
        if self.is_heard(module) {
            let functions = module.get_functions().filter(|it| it.count_basic_blocks() > 0);
            let wrappers = functions.filter(|it| is_wrapper(&it.get_name().to_string_lossy()));
            self.wrappers.get_or_init(|| wrappers.filter_map(llvm::source_function).collect());
        }
    }

    /// Keeps the options of an atomic, and gives their number.
    pub fn file(&self, settings: Vec<Setting>) -> u32 {
        self.recorder.as_ref().map_or(0, |recorder| {
            let mut origins = recorder.origins.borrow_mut();
            origins.push(settings);
            origins.len() as u32 - 1
        })
    }

    /// Reports the CAS loops that the source has, before the optimiser reshapes them.
    pub(crate) fn source_loops(&self, module: &Module, machine: &Machine) {
        if !self.is_heard(module) {
            return;
        }
        let (mut locator, mut reader) = (self.locator(), Reader::new(module, machine));
        for found in raise::source_loops(module) {
            let (function, position, profile) = (found.function, found.position, found.profile);
            let location = metadata::location(found.exchange);
            let uses = locator.uses(&Code { function, position, location, profile });
            let text = format!("this CAS loop stays a loop: {}", found.reason);
            self.say(&uses, Lowering::SourceLoop.name(), &text);
            self.record(&uses, found.exchange, |it| describe::source_loop(&found, &mut reader, it));
        }
    }

    /// Runs the lowering pass, and reports every atomic update of the module.
    pub(crate) fn watch_lowering(
        &self,
        module: &Module,
        options: &Options,
        diagnostics: &mut dyn FnMut(Diagnostic),
    ) -> bool {
        if !self.is_heard(module) {
            return lower(module, options, Sink { diagnostics, remarks: None, rewrites: None });
        }
        // The pass changes the functions that call a wrapper, so every place is found first.
        let mut locator = self.locator();
        let mut uses = HashMap::new();
        let mut reader = Reader::new(module, &options.machine);
        for instruction in module.get_functions().flat_map(llvm::instructions) {
            if let Some(update) = Access::update(instruction) {
                let code = locator.code(instruction);
                uses.insert(
                    address(instruction),
                    (locator.uses(&code), Ty::of(update.ty(), module)),
                );
            } else if instruction.callee().is_some() {
                self.atomic_call(instruction, &mut locator, &mut reader);
            }
        }
        let entries = RefCell::new(HashMap::new());
        let mut remarks = |remark: Remark| {
            let Some((uses, ty)) = uses.get(&address(remark.atomic)) else { return };
            let kind = remark.ruling.and_then(|it| Some(it.verdict.as_ref().ok()?.kind()));
            self.say(uses, kind.map_or("unknown", |it| it.name()), remark.text);
            let Some(recorder) = &self.recorder else { return };
            let described = describe::update(&remark, *ty, recorder.written(remark.atomic));
            if let Some(described) = recorder.after_combining(remark.atomic, described) {
                let made = self.record(uses, remark.atomic, |_| described);
                entries.borrow_mut().insert(address(remark.atomic), made);
            }
        };
        let mut rewrites = |Rewrite { atomic, code }: Rewrite| {
            let made = entries.borrow_mut().remove(&address(atomic));
            if let (Some(recorder), Some(made)) = (&self.recorder, made) {
                let after = Some(describe::listing(&code));
                for ir in
                    recorder.compile.borrow_mut().atomics[made].iter_mut().flat_map(|it| &mut it.ir)
                {
                    ir.after = after.clone().filter(|it| *it != ir.before);
                }
            }
        };
        let rewrites = self.lists_ir().then_some(&mut rewrites as &mut dyn FnMut(Rewrite));
        lower(module, options, Sink { diagnostics, remarks: Some(&mut remarks), rewrites })
    }

    pub(crate) fn hints<'ctx>(&self, module: &Module<'ctx>, decisions: &[hint::Decision<'ctx>]) {
        let mut locator = self.locator();
        for decision in decisions.iter().filter(|_| self.is_heard(module)) {
            // A remark needs a function with a body, and the optimiser may have removed this one's.
            let mut hosts =
                module.get_function(&decision.function).into_iter().chain(module.get_functions());
            let Some(function) = hosts.find(|it| it.count_basic_blocks() > 0) else { continue };
            let (position, location) = (decision.position, decision.location.clone());
            let uses = locator.uses(&Code {
                function,
                position,
                location,
                profile: BlockProfile::default(),
            });
            let name = if decision.applied { "hint-applied" } else { "hint-dropped" };
            self.say(&uses, name, &decision.to_string());
            if let Some(recorder) = &self.recorder {
                recorder.compile.borrow_mut().hints.extend(uses.into_iter().map(|it| {
                    record::Hint {
                        place: it.place,
                        key: decision.key.clone(),
                        value: decision.value.clone(),
                        access: decision.access.into(),
                        applied: decision.applied,
                        reason: decision.reason.into(),
                    }
                }));
            }
        }
    }

    /// Delivers the records, and leaves nothing of them in the module.
    pub(crate) fn finish(&self, module: &Module, machine: &Machine) {
        let Some(recorder) = &self.recorder else { return };
        for kind in [ORIGINS, COMBINING].map(|it| module.get_context().get_kind_id(it)) {
            module
                .get_functions()
                .flat_map(llvm::instructions)
                .for_each(|it| it.attach(kind, None));
        }

        let triple = llvm::triple(module);
        let target = match machine.cpu.as_str() {
            "" | "generic" => triple.split('-').next().unwrap_or_default(),
            cpu => cpu,
        };
        let mut compile =
            Compile { version: record::VERSION, target: target.into(), ..recorder.compile.take() };
        combining::share_totals(&mut compile.atomics);
        let atomics = compile.atomics.iter_mut().map(|it| &mut it.place);
        for place in atomics.chain(compile.hints.iter_mut().map(|it| &mut it.place)) {
            place.target = target.into();
        }
        (recorder.deliver)(&compile);
    }

    /// Reports an update that Clang wrote as a call, which the lowering pass does not see.
    fn atomic_call<'ctx>(
        &self,
        call: InstructionValue<'ctx>,
        locator: &mut Locator<'_, 'ctx>,
        reader: &mut Reader<'_, 'ctx>,
    ) {
        let mut uses = || {
            let code = locator.code(call);
            locator.uses(&code)
        };
        if call.callee().is_some_and(|it| it == "__atomic_exchange") {
            let (uses, reason) =
                (uses(), "Clang calls the library for a value of this size or alignment");
            self.say(&uses, "libcall", &format!("atomic xchg is a library call: {reason}"));
            self.record(&uses, call, |options| Atomic {
                op: "xchg".into(),
                ty: Ty::Huge.name().into(),
                lowering: Lowering::Libcall,
                reason: reason.into(),
                options,
                ..Atomic::default()
            });
        } else if let Some(meaning) = nvvm::meaning(call, false)
            && let Some(environment) = reader.environment(call.function())
        {
            let ty = Ty::of(meaning.operand.ty(), reader.module);
            let site = Site::new(meaning.operation.into(), ty, Space::Generic);
            let site = &Site { scope: meaning.scope, order: Order::Relaxed, ..site };
            let (uses, processor) = (uses(), &*environment.processor);
            let verdict = &predict(site, processor);
            self.say(&uses, "native", &remark::left(site, verdict, processor));
            let ruling = Ruling { site, processor, verdict, is_left: true };
            self.record(&uses, call, |written| describe::ruled(ruling, written));
        }
    }

    fn is_heard(&self, module: &Module) -> bool {
        self.recorder.is_some() || llvm::remarks_wanted(module.get_context(), PASS)
    }

    fn locator<'ctx>(&self) -> Locator<'_, 'ctx> {
        Locator::new(self.wrappers.get(), self.recorder.is_some())
    }

    fn say(&self, uses: &[Use], name: &str, text: &str) {
        for Use { host, position, place, .. } in uses {
            if llvm::remarks_wanted(host.get_type().get_context(), PASS)
                && (place.column == 0
                    || self.said.borrow_mut().insert((place.clone(), text.into())))
            {
                llvm::remark_in(*host, *position, PASS, name, text);
            }
        }
    }

    /// Records an atomic once for each use, and gives those records' indices. `describe` is given
    /// the options that were written for it.
    fn record(
        &self,
        uses: &[Use],
        atomic: InstructionValue,
        describe: impl FnOnce(Vec<Setting>) -> Atomic,
    ) -> Range<usize> {
        let Some(recorder) = &self.recorder else { return 0..0 };
        let ir =
            recorder.lists_ir.then(|| Ir { before: describe::listing(&[atomic]), after: None });
        let described = Atomic { ir, ..describe(recorder.written(atomic)) };
        let atomics = &mut recorder.compile.borrow_mut().atomics;
        atomics.extend(uses.iter().map(|it| Atomic {
            place: it.place.clone(),
            heat: it.heat.name().into(),
            frequency: it.frequency,
            ..described.clone()
        }));
        atomics.len() - uses.len()..atomics.len()
    }

    fn lists_ir(&self) -> bool {
        self.recorder.as_ref().is_some_and(|it| it.lists_ir)
    }
}

impl Recorder {
    /// An atomic with no number was made by Clang or the optimiser, or came as IR.
    fn written(&self, atomic: InstructionValue) -> Vec<Setting> {
        let filed =
            number_on(atomic, ORIGINS).and_then(|it| self.origins.borrow().get(it).cloned());
        filed.unwrap_or_else(|| {
            let tags = metadata::Tags::of(atomic.context());
            let tagged = tags.options(atomic);
            let given: Vec<_> = self.command_line.settings().collect();
            let setting = |it @ (name, value)| match given.contains(&it) {
                true => Some(Setting::new(name, value, Origin::CommandLine)),
                // The target's defaults are added later, with any other promise.
                false if Promise::ALL.iter().any(|it| it.name() == format!("{name}({value})")) => {
                    None
                }
                false => Some(Setting::new(name, value, Origin::Metadata)),
            };
            self.command_line.overridden_by(tagged).settings().filter_map(setting).collect()
        })
    }
}

/// Names an instruction, even once it is erased.
fn address(instruction: InstructionValue) -> usize {
    instruction.as_value_ref() as usize
}
