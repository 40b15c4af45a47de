//! What the middle-end may ask while it resolves the marks.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};

use atomcc_codegen::record::{Origin, Setting};
use atomcc_codegen::{Compilation, FrontEnd, FunctionKind, Promised, Receiver, SourceSite};
use atomcc_pragma::flags::Flags;
use atomcc_pragma::hint::HintFormat;
use atomcc_pragma::{AtomicOptions, LowerMode};
use atomcc_rules::model::Location;

use crate::bridge::{Clang, CodeGenerator};
use crate::functions::Functions;
use crate::origins::Origins;
use crate::sites::Sites;

pub struct Answers<'a> {
    pub clang: Clang,
    pub flags: &'a Flags,
    pub has_options: bool,
    pub repairs: bool,
    pub generator: CodeGenerator<'a>,
    pub compilation: &'a Compilation,
    pub sites: &'a Sites,
    pub origins: &'a Origins,
    pub functions: &'a Functions<'a>,
    /// The site for the unmarked code of each function that a restricted block overlaps.
    pub around: HashMap<String, u32>,
    /// Where the source's atomics are, by [`Clang::offset`].
    pub atomics: OnceCell<BTreeSet<u32>>,
    /// What each number from [`FrontEnd::origins`] stands for.
    pub recorded: RefCell<HashMap<u32, Vec<Setting>>>,
}

impl FrontEnd for Answers<'_> {
    fn has_options(&self) -> bool {
        self.has_options
    }

    fn site(&self, number: u32) -> &SourceSite {
        self.sites.get(number)
    }

    fn function_kind(&self, name: &str) -> FunctionKind {
        self.functions.kind(name)
    }

    fn takes_local_type(&self, name: &str) -> bool {
        self.generator.definition(name).is_some_and(|function| function.takes_local_type)
    }

    fn is_in_block_of(&self, name: &str, site: u32) -> bool {
        let offset = |at| self.clang.offset(at);
        self.functions.body(name).zip(self.sites.hinted_code(site)).is_some_and(|(body, block)| {
            offset(block.begin) <= offset(body.begin) && offset(body.end) <= offset(block.end)
        })
    }

    fn is_from_other_header(&self, name: &str, site: u32) -> bool {
        let here = self.site(site).location.as_ref().map(|location| &location.file);
        self.generator.definition(name).is_some_and(|function| {
            function.is_inline_or_template
                && self.clang.locate(function.body_end).is_some_and(|end| Some(&end.file) != here)
        })
    }

    fn is_no_inline(&self, name: &str) -> bool {
        self.generator.definition(name).is_some_and(|function| function.is_no_inline)
    }

    fn receiver(&self, name: &str) -> Receiver {
        self.generator.definition(name).map_or(Receiver::None, |function| function.this)
    }

    fn site_around(&self, name: &str) -> Option<u32> {
        self.around.get(name).copied()
    }

    fn hides_atomics(&self, name: &str) -> bool {
        let offset = |at| self.clang.offset(at);
        self.functions.body(name).is_some_and(|body| {
            let atomics = self.atomics.get_or_init(|| self.sites.atomics().map(offset).collect());
            atomics.range(offset(body.begin)..).next().is_some_and(|&next| next <= offset(body.end))
        })
    }

    fn flag_options(&self) -> AtomicOptions {
        self.flags.options
    }

    fn lowers_all(&self) -> bool {
        self.flags.lower == Some(LowerMode::All)
    }

    fn repairs(&self) -> bool {
        self.repairs
    }

    fn locate_call(
        &self,
        caller: &str,
        callee: &str,
        index: usize,
        count: usize,
    ) -> Option<Location> {
        self.clang.locate(self.generator.find_call(caller, callee, index, count))
    }

    fn hint_format(&self) -> HintFormat {
        self.flags.hint_format
    }

    fn origins(&self, site: u32, call: Option<u32>, options: Option<AtomicOptions>) -> Option<u32> {
        self.flags.traces_options().then_some(())?;
        let written = options.unwrap_or_else(|| self.site(site).in_force.written());
        let settings = self.origins.settings(self.clang, written, self.flags.options, site, call);
        let mut recorded = self.recorded.borrow_mut();
        let number = self.compilation.add_origins(settings.clone());
        let number = number.unwrap_or(recorded.len() as u32);
        recorded.insert(number, settings);
        Some(number)
    }

    fn promised_at(&self, origins: u32, option: &str) -> Option<Promised> {
        let recorded = self.recorded.borrow();
        let setting = recorded.get(&origins)?.iter().find(|setting| setting.name == option)?;
        Some(match setting.file.clone().zip(setting.line) {
            Some((file, line)) => Promised::At(file, line),
            None if setting.origin == Origin::CommandLine => Promised::ByFlag,
            None => Promised::OnTheWay,
        })
    }
}
