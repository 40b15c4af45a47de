//! The middle-end outside a compile, for a program that reads one module and then exits.

use std::ffi::CStr;
use std::io::{self, Write};

use atomcc_pragma::LowerMode;
use atomcc_pragma::hint::HintFormat;
use atomcc_rules::model::Diagnostic;
use atomcc_rules::rules::Processor;
use inkwell::attributes::AttributeLoc;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{TargetData, TargetTriple};
use inkwell::values::FunctionValue;

use super::nesting;
use super::panic::contain_panic;
use super::run::{COMBINE, LOWER, Part, RAISE, Run, Settings, VERIFY};
use crate::ir::hint_node;
use crate::ir::metadata::Tag;
use crate::ir::processor::{self, UnknownName};
use crate::ir::reader::Machine;
use crate::llvm::{self, Subtarget, TargetMachine, function_attribute};
use crate::report::listener::Report;

/// If the stack overflows, fewer levels of brackets than this are not to blame.
const SHALLOW: usize = 200;

/// A valid module. It is never freed: that would take longer than lowering it.
pub struct Unit {
    module: &'static Module<'static>,
    machine: Machine,
}

/// What to compile for, in place of what the module says.
#[derive(Clone, Debug, Default)]
pub struct Retarget {
    /// The target triple.
    pub triple: Option<String>,
    /// The processor.
    pub cpu: Option<String>,
    /// Features to add or remove, as in `+lse,-neon`.
    pub features: Option<String>,
}

/// Why a module or a target is refused.
#[derive(Debug, thiserror::Error)]
pub enum InputError {
    /// LLVM's message, which starts with the input's name.
    #[error("{0}")]
    Unreadable(String),
    /// The input's name, and what LLVM's verifier says.
    #[error("{0} is not valid LLVM IR: {1}")]
    Invalid(String, String),
    /// LLVM lacks the target, the processor or a feature.
    #[error(transparent)]
    UnknownName(#[from] UnknownName),
    /// LLVM has this triple, and atomcc does not.
    #[error("atomcc has no rules for '{0}', only for x86-64, AArch64, RISC-V, AMDGPU and NVPTX")]
    NoRules(String),
}

/// A processor, by names that LLVM must know.
pub fn find_processor(triple: &str, cpu: &str, features: &str) -> Result<Processor, InputError> {
    llvm::initialize_targets();
    let triple = normalize(triple);
    processor::check_names(&triple, cpu, features)?;
    processor::look_up(&triple, cpu, features).ok_or(InputError::NoRules(triple))
}

/// The processors that LLVM names for a triple, less those that are another's alias.
pub fn known_cpus(triple: &str) -> Vec<String> {
    llvm::initialize_targets();
    Subtarget::new(triple, "", "").map(|family| family.known_cpus()).unwrap_or_default()
}

/// The features that LLVM names for a triple.
pub fn known_features(triple: &str) -> Vec<String> {
    llvm::initialize_targets();
    Subtarget::new(triple, "", "").map(|family| family.known_features()).unwrap_or_default()
}

impl Unit {
    /// Reads IR text or bitcode. Where LLVM would abort on it, the process exits with 1 instead.
    pub fn open(name: &str, ir: Vec<u8>, retarget: Retarget) -> Result<Self, InputError> {
        let fail = |message: &str| eprintln!("{name}: error: {message}");
        contain_panic("open", fail, || Self::read(name, ir, retarget))
    }

    fn read(name: &str, ir: Vec<u8>, retarget: Retarget) -> Result<Self, InputError> {
        llvm::initialize_targets();
        llvm::exit_on_fatal_errors(name);
        let is_text = !ir.starts_with(b"BC\xC0\xDE") && !ir.starts_with(b"\xDE\xC0\x17\x0B");
        let refusal = is_text.then(|| nesting::refusal(name, &ir, b";", SHALLOW)).flatten();
        let refusal = refusal.unwrap_or_else(|| {
            format!("{name}: its types, constants or metadata are nested too deeply for LLVM")
        });
        llvm::exit_on_stack_overflow(format!("atomtool: error: {refusal}\n"));
        let context = Box::leak(Box::new(Context::create()));
        // Attachments print in the order of their kinds, which must not depend on the input.
        Tag::ALL.iter().for_each(|tag| _ = context.get_kind_id(tag.name()));
        let module = llvm::parse_module(&*context, name, &ir).map_err(|message| {
            InputError::Unreadable(first_line(&message).replacen(" error:", "", 1))
        })?;
        drop(ir);
        let module = &*Box::leak(Box::new(module));
        // The output then depends on the input's contents alone, not on its name.
        module.set_name(&module.get_source_file_name().to_string_lossy());

        let machine = retarget.apply(module)?;
        let invalid = |why: &str| InputError::Invalid(name.into(), first_line(why).into());
        module.verify().map_err(|why| invalid(&why.to_string_lossy()))?;
        Ok(Self { module, machine })
    }

    /// Whether the module has a triple.
    pub fn has_target(&self) -> bool {
        !llvm::triple(self.module).is_empty()
    }

    /// Gives `show` the verifiers' findings, if any. With no `hint_format`, cache hints are in
    /// the one that the module declares, or the default.
    pub fn verify(&self, hint_format: Option<HintFormat>, show: impl Fn(&[Diagnostic])) {
        self.run(&[VERIFY], hint_format, false, &show);
    }

    /// Raises, combines, and lowers every atomic and cache hint, each CAS loop in place. Gives `show` the
    /// errors and, if asked for, the remarks. A `hint_format` overrides the module's own.
    pub fn lower(
        &self,
        hint_format: Option<HintFormat>,
        remarks: bool,
        show: impl Fn(&[Diagnostic]),
    ) {
        if let Some(format) = hint_format {
            hint_node::redeclare_format(self.module, format);
        }
        self.run(&[RAISE, COMBINE, LOWER], hint_format, remarks, &show);
    }

    fn run(
        &self,
        names: &[&CStr],
        hint_format: Option<HintFormat>,
        remarks: bool,
        show: &dyn Fn(&[Diagnostic]),
    ) {
        let settings = Settings {
            hint_format: hint_format.unwrap_or_default(),
            ..Settings::lowering(LowerMode::All)
        };
        let mut run = Run::new(self.module, Part::Named(names), settings);
        (run.machine, run.forced_hint_format) = (self.machine.clone(), hint_format);
        run.execute(&Report::new(None, remarks), show);
    }

    /// Writes the module as text.
    pub fn print(&self, to: &mut dyn Write) -> io::Result<()> {
        llvm::print_module(self.module, to)
    }
}

impl Retarget {
    fn apply(self, module: &Module) -> Result<Machine, UnknownName> {
        let own = llvm::triple(module);
        let triple = self.triple.as_deref().map_or_else(|| own.clone(), normalize);
        let (cpu, features) = (self.cpu.unwrap_or_default(), self.features.unwrap_or_default());
        if self.triple.is_some() || !triple.is_empty() {
            processor::check_names(&triple, &cpu, &features)?;
        }
        let moves = !own.is_empty() && own.split('-').next() != triple.split('-').next();
        module.set_triple(&TargetTriple::create(&triple));
        if (moves || module.get_data_layout().as_str().is_empty())
            && let Some(machine) = TargetMachine::new(&triple, "", "")
        {
            module.set_data_layout(&TargetData::create(&machine.data_layout()).get_data_layout());
        }
        module.get_functions().for_each(|f| override_processor(f, &cpu, &features, moves));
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
    let normal = inkwell::targets::TargetMachine::normalize_triple(&TargetTriple::create(triple));
    normal.as_str().to_string_lossy().into_owned()
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
