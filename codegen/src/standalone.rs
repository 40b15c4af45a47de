//! The middle-end outside a compile, for a program that reads one module and then exits.

use std::io::{self, Write};

use atomcc_pragma::hint::HintFormat;
use inkwell::attributes::AttributeLoc;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{TargetData, TargetMachine, TargetTriple};
use inkwell::values::FunctionValue;

use crate::diagnostic::Diagnostic;
use crate::hint::{self, Goal};
use crate::llvm::{self, function_attribute};
use crate::lower::{Options, Remark, Selection, Sink, lower};
use crate::metadata::Tag;
use crate::processor::{Processor, Unknown};
use crate::read::Machine;
use crate::verify::verify;

/// A valid module. It is never freed: that would take longer than lowering it.
pub struct Unit {
    module: &'static Module<'static>,
    machine: Machine,
}

/// What to compile for, in place of what the module says.
#[derive(Clone, Debug, Default)]
pub struct Retarget {
    pub triple: Option<String>,
    pub cpu: Option<String>,
    pub features: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// LLVM's message, which starts with the input's name.
    #[error("{0}")]
    Unreadable(String),
    #[error("{0} is not valid LLVM IR: {1}")]
    Invalid(String, String),
    #[error(transparent)]
    Unknown(#[from] Unknown),
    #[error("atomcc has no rules for '{0}', only for x86-64, AArch64, RISC-V, AMDGPU and NVPTX")]
    NoRules(String),
}

/// A processor, by names that LLVM must know.
pub fn processor(triple: &str, cpu: &str, features: &str) -> Result<Processor, Error> {
    llvm::initialize_targets();
    let triple = normalize(triple);
    Processor::check_names(&triple, cpu, features)?;
    Processor::new(&triple, cpu, features).ok_or(Error::NoRules(triple))
}

impl Unit {
    /// Reads IR text or bitcode. Where LLVM would abort on it, the process exits with 1 instead.
    pub fn open(name: &str, ir: Vec<u8>, retarget: Retarget) -> Result<Self, Error> {
        llvm::initialize_targets();
        llvm::exit_on_fatal_errors(name);
        let context = Box::leak(Box::new(Context::create()));
        // Attachments print in the order of their kinds, which must not depend on the input.
        Tag::ALL.iter().for_each(|tag| _ = context.get_kind_id(tag.name()));
        let module = llvm::parse_module(context, name, &ir).map_err(|message| {
            Error::Unreadable(first_line(&message).replacen(" error:", "", 1))
        })?;
        drop(ir);
        let module = &*Box::leak(Box::new(module));
        // The output then depends on the input's contents alone, not on its name.
        module.set_name(&module.get_source_file_name().to_string_lossy());

        let machine = retarget.apply(module)?;
        let invalid = |why: &str| Error::Invalid(name.into(), first_line(why).into());
        module.verify().map_err(|why| invalid(&why.to_string_lossy()))?;
        Ok(Self { module, machine })
    }

    pub fn has_target(&self) -> bool {
        !llvm::triple(self.module).is_empty()
    }

    /// With no `hint_format`, cache hints are in the one that the module declares, or the default.
    pub fn verify(&self, hint_format: Option<HintFormat>) -> Vec<Diagnostic> {
        let mut findings = verify(self.module, &self.machine);
        findings.extend(hint::verify(self.module, hint_format, HintFormat::default()));
        findings
    }

    /// Lowers every atomic, each CAS loop in place, and returns the errors.
    pub fn lower(&self, remarks: Option<&mut dyn FnMut(Remark)>) -> Vec<Diagnostic> {
        let (selection, machine) = (Selection::All, self.machine.clone());
        let options = Options { selection, machine, in_place: true, pre_link: false };
        let mut errors = Vec::new();
        let sink = Sink {
            diagnostics: &mut |it| errors.push(it),
            remarks: remarks.map(|it| it as _),
            rewrites: None,
        };
        lower(self.module, &options, sink);
        errors
    }

    /// Lowers the cache hints, around `lower_atomics`, whose result it passes on. A `forced` format
    /// takes the place of the one that the module declares.
    pub fn lower_hints<T>(
        &self,
        forced: Option<HintFormat>,
        lower_atomics: impl FnOnce() -> T,
    ) -> (T, Vec<hint::Decision<'static>>) {
        forced.into_iter().for_each(|it| hint::redeclare_format(self.module, it));
        let format = forced.unwrap_or_default();
        hint::carry(self.module, format);
        let result = lower_atomics();
        (result, hint::finish(self.module, format, &self.machine, Goal::Lower).unwrap_or_default())
    }

    pub fn print(&self, to: &mut dyn Write) -> io::Result<()> {
        llvm::print_module(self.module, to)
    }
}

impl Retarget {
    fn apply(self, module: &Module) -> Result<Machine, Unknown> {
        let own = llvm::triple(module);
        let triple = self.triple.as_deref().map_or_else(|| own.clone(), normalize);
        let (cpu, features) = (self.cpu.unwrap_or_default(), self.features.unwrap_or_default());
        if self.triple.is_some() || !triple.is_empty() {
            Processor::check_names(&triple, &cpu, &features)?;
        }
        let moves = !own.is_empty() && own.split('-').next() != triple.split('-').next();
        module.set_triple(&TargetTriple::create(&triple));
        if (moves || module.get_data_layout().as_str().is_empty())
            && let Some(layout) = llvm::data_layout(&triple)
        {
            module.set_data_layout(&TargetData::create(&layout).get_data_layout());
        }
        module.get_functions().for_each(|it| override_processor(it, &cpu, &features, moves));
        Ok(Machine { cpu, features, unoptimized: false })
    }
}

/// Changes the processor and the features that a function names, so that the backend compiles it
/// for what it was lowered for. With `moves`, they were another architecture's.
fn override_processor(function: FunctionValue, cpu: &str, features: &str, moves: bool) {
    let set = |key, value: &str| {
        function.remove_string_attribute(AttributeLoc::Function, key);
        if !value.is_empty() {
            let context = function.get_type().get_context();
            function
                .add_attribute(AttributeLoc::Function, context.create_string_attribute(key, value));
        }
    };
    let own_cpu = function_attribute(function, "target-cpu");
    let changes = moves || own_cpu.is_some_and(|own| !cpu.is_empty() && own != cpu);
    if changes {
        set("target-cpu", cpu);
        set("tune-cpu", "");
    }
    match function_attribute(function, "target-features") {
        Some(_) if changes => set("target-features", features),
        Some(own) if !own.ends_with(features) => {
            set("target-features", &format!("{own},{features}"))
        }
        _ => {}
    }
}

fn normalize(triple: &str) -> String {
    let normal = TargetMachine::normalize_triple(&TargetTriple::create(triple));
    normal.as_str().to_string_lossy().into_owned()
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
