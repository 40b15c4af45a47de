//! The plugin's state for one translation unit.

use std::collections::HashMap;

use atomcc_codegen::pipeline::Settings;
use atomcc_codegen::{self as codegen, Diagnostic, attach};
use atomcc_pragma::flags::{self, Flags};
use atomcc_pragma::{LowerMode, ScopeStack, Severity};
use inkwell::module::Module;

use crate::bridge::{Clang, Compile, Construct, Level, Loc};
use crate::pragmas::Pragmas;
use crate::sites::Sites;

pub struct Session {
    clang: Clang,
    compile: Compile,
    pub flags: Flags,
    pub pragmas: Pragmas,
    pub scopes: ScopeStack,
    sites: Sites,
}

impl Session {
    /// Reports what is wrong with the plugin's arguments, and gives `None` if any is an error.
    pub fn new<'a>(
        clang: Clang,
        compile: Compile,
        arguments: impl Iterator<Item = &'a str>,
    ) -> Option<Self> {
        // Clang does not say where its own flags stood, so they count as first. The driver repeats
        // each among our arguments, in its true place.
        let clangs_own = [
            (compile.remote_memory, "atomic-remote-memory"),
            (compile.fine_grained_memory, "atomic-fine-grained-memory"),
            (compile.ignore_denormal_mode, "atomic-ignore-denormal-mode"),
        ];
        let given = clangs_own.into_iter().filter_map(|(given, flag)| given.then_some(flag));
        let (flags, complaints) = flags::parse(given.chain(arguments));
        for (severity, message) in &complaints {
            let level = match severity {
                Severity::Warning => Level::FlagWarning,
                Severity::Error => Level::Error,
            };
            clang.report(level, Loc::NOWHERE, message, &[]);
        }
        complaints.iter().all(|(severity, _)| *severity != Severity::Error).then(|| Self {
            clang,
            compile,
            pragmas: Pragmas::new(clang),
            scopes: ScopeStack::new(&flags),
            sites: Sites::default(),
            flags,
        })
    }

    /// Code that asks for nothing is never even walked.
    pub fn wants_marks(&self) -> bool {
        self.pragmas.any_seen() || self.flags.annotates || self.lowers_all()
    }

    /// The number to mark `construct` with, if it needs one.
    pub fn site(&mut self, construct: &Construct) -> Option<u32> {
        let options = self.scopes.options();
        if options.is_none() && !self.lowers_all() {
            return None;
        }
        self.sites.number(self.clang, construct, options)
    }

    /// Turns the marks in freshly generated IR into metadata.
    pub fn resolve_marks(&self, module: &Module) {
        let errors = attach::resolve_marks(module, |number| self.sites.get(number));
        if !errors.is_empty() {
            errors.iter().for_each(self.reporter());
        }
        self.annotate_rest(module);
    }

    /// Gives `-fatomic=` to the atomics that no site covered: those of IR input, those that Clang
    /// makes up, as for an OpenMP reduction, and those of device libraries.
    pub fn annotate_rest(&self, module: &Module) {
        if self.flags.annotates {
            let options = self.flags.options;
            let all_the_users = !self.compile.links_bitcode;
            attach::annotate_rest(
                module,
                if all_the_users { options } else { options.without_promises() },
            );
        }
    }

    pub fn settings(&self) -> Settings {
        let default = if self.compile.prints_ir { LowerMode::None } else { LowerMode::Annotated };
        Settings {
            lower: self.flags.lower.unwrap_or(default),
            pre_link: self.compile.precedes_lto,
            hint_format: Default::default(),
        }
    }

    /// Turns the middle-end's diagnostics into Clang's, with a caret where the source is at hand.
    pub fn reporter(&self) -> impl Fn(&Diagnostic) + 'static {
        let clang = self.clang;
        let marked: HashMap<_, _> = self.sites.locations().collect();
        move |diagnostic| {
            let level = match diagnostic.severity {
                codegen::Severity::Warning => Level::Warning,
                codegen::Severity::Error => Level::Error,
            };
            let location = diagnostic.location.as_ref();
            match location.and_then(|it| marked.get(it).copied().or_else(|| clang.find(it))) {
                Some(at) => clang.report(level, at, &diagnostic.message, &[]),
                None => clang.report(level, Loc::NOWHERE, &diagnostic.to_string(), &[]),
            }
        }
    }

    fn lowers_all(&self) -> bool {
        self.flags.lower == Some(LowerMode::All)
    }
}
