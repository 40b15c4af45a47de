//! What a host asks of the middle-end, and what the passes of one run hand to each other.

use std::ffi::CStr;

use atomcc_pragma::hint::HintFormat;
use atomcc_pragma::{AtomicOptions, LowerMode};
use inkwell::module::Module;

use crate::ir::reader::Machine;
use crate::ir::source::{FrontEnd, MarkedExchange};
use crate::llvm::{ExtensionPoint, Invocation};
use crate::passes::attach::SiteUsage;
use crate::passes::inline_ptx::Converted;
use crate::passes::{check, profile};

/// What a host asks of the middle-end.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Which atomics to lower.
    pub lower: LowerMode,
    /// The options of `-fatomic=`, for the atomics that no site covers.
    pub command_line: Option<AtomicOptions>,
    /// The format of cache hints, in a module that does not declare one.
    pub hint_format: HintFormat,
    /// The output is IR text, for a reader rather than a backend.
    pub prints_ir: bool,
    /// This is the compile step of `-flto`.
    pub pre_link: bool,
    /// Some sanitizer is on. Not every one shows in the IR.
    pub sanitizes: bool,
    /// `-fatomic-profile`.
    pub profiles: bool,
    /// `-fatomic-check`.
    pub checks: bool,
}

/// Where a pass stands in a compile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// On the IR as the front end wrote it.
    Source,
    /// At one of the places in LLVM's pipelines.
    At(ExtensionPoint),
}

/// The names by which `opt -passes=` runs some of the list.
pub const VERIFY: &CStr = c"atomcc-verify";
pub const RAISE: &CStr = c"atomcc-raise";
pub const COMBINE: &CStr = c"atomcc-combine";
pub const LOWER: &CStr = c"atomcc-lower";

/// Which of the list to run.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Stage(Stage),
    Named(&'a [&'a CStr]),
}

/// One run of a part of the list over one module.
pub struct Run<'a, 'ctx> {
    pub(super) module: &'a Module<'ctx>,
    pub(super) part: Part<'a>,
    pub(super) settings: Settings,
    pub machine: Machine,
    pub front_end: Option<&'a dyn FrontEnd>,
    /// No earlier compile has lowered anything, so a CAS loop is one that somebody wrote.
    pub is_first_compile: bool,
    /// Takes the place of the format that the module declares, for the verifier.
    pub forced_hint_format: Option<HintFormat>,
    pub(super) merges_functions: bool,
    /// What `attach` found, for the front end and for `raise`.
    pub usage: SiteUsage,
    pub(super) exchanges: Vec<MarkedExchange<'ctx>>,
    /// For `check`, from before any is copied or inlined.
    pub(super) functions: check::Functions,
    /// The inline PTX that is out of the module while options are attached.
    pub(super) converted: Vec<Converted<'ctx>>,
    /// The atomics that have probes, from before they are lowered until after.
    pub(super) probed: Vec<profile::Region<'ctx>>,
}

impl Settings {
    /// The settings of a host whose only flag is which atomics to lower.
    pub(super) fn lowering(lower: LowerMode) -> Self {
        Self {
            lower,
            command_line: None,
            hint_format: HintFormat::default(),
            prints_ir: false,
            pre_link: false,
            sanitizes: false,
            profiles: false,
            checks: false,
        }
    }
}

impl<'a, 'ctx> Run<'a, 'ctx> {
    pub fn new(module: &'a Module<'ctx>, part: Part<'a>, settings: Settings) -> Self {
        Self {
            module,
            part,
            settings,
            machine: Machine::default(),
            front_end: None,
            is_first_compile: false,
            forced_hint_format: None,
            merges_functions: false,
            usage: SiteUsage::default(),
            exchanges: Vec::new(),
            functions: check::Functions::default(),
            converted: Vec::new(),
            probed: Vec::new(),
        }
    }

    /// A run that one of LLVM's pipelines asks for.
    pub fn invoked(by: &Invocation<'a, 'ctx>, part: Part<'a>, settings: Settings) -> Self {
        let (cpu, features, unoptimized) = (by.cpu.clone(), by.features.clone(), by.unoptimized);
        let settings = Settings { pre_link: settings.pre_link || by.pre_link, ..settings };
        Self {
            machine: Machine { cpu, features, unoptimized },
            merges_functions: by.merges_functions,
            ..Self::new(by.module, part, settings)
        }
    }

    /// Whether the passes run with no optimiser around them, and with no say in the backend.
    pub(super) fn is_alone(&self) -> bool {
        matches!(self.part, Part::Named(_))
    }
}
