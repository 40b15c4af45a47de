//! The plugin's state for one translation unit.

use std::collections::HashMap;
use std::rc::Rc;

use atomcc_codegen::{Compilation, Settings};
use atomcc_codegen::{FrontEnd, SiteKind, SourceSite};
use atomcc_pragma::flags::{self, Flags};
use atomcc_pragma::hint::HintFormat;
use atomcc_pragma::loops::{self, Coverage, LoopFacts};
use atomcc_pragma::{AtomicOptions, InForce, LowerMode, ScopeStack, Severity};
use atomcc_rules::model::{self, Diagnostic};
use inkwell::module::Module;

use crate::bridge::{
    Clang, CodeGenerator, Compile, Construct, ConstructKind, Level, Loc, Side, Variable,
};
use crate::origins::Origins;
use crate::pragmas::Pragmas;
use crate::sites::{self, Sites};
use crate::unused::Usage;
use crate::wrappers::Wrappers;
use crate::{names, report};

pub struct Session {
    pub clang: Clang,
    pub flags: Flags,
    pub pragmas: Pragmas,
    pub scopes: ScopeStack<Loc>,
    pub compilation: Rc<Compilation>,
    origins: Origins,
    sites: Sites,
    usage: Usage,
    /// The number of each covered loop whose body the walk has yet to enter, by that body's end.
    loop_bodies: HashMap<Loc, u32>,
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
        let (flags, diagnostics) = flags::parse(given.chain(arguments));
        for (severity, message) in &diagnostics {
            let level = match severity {
                Severity::Warning => Level::FlagWarning,
                Severity::Error => Level::Error,
            };
            clang.report(level, Loc::NOWHERE, message, &[]);
        }
        diagnostics.iter().all(|(severity, _)| *severity != Severity::Error).then(|| Self {
            clang,
            pragmas: Pragmas::new(clang),
            scopes: ScopeStack::new(&flags),
            compilation: Rc::new(report::compilation(clang, settings(compile, &flags), &flags)),
            origins: Origins::default(),
            sites: Sites::default(),
            usage: Usage::default(),
            loop_bodies: HashMap::new(),
            flags,
        })
    }

    /// Code that asks for nothing is never even walked.
    pub fn wants_marks(&self) -> bool {
        self.pragmas.any_seen()
            || self.flags.annotates
            || self.lowers_all()
            || self.flags.report.is_some()
    }

    pub fn enter_attribute(&mut self, at: Loc, written: AtomicOptions) {
        self.origins.add_attribute(at, written);
        self.scopes.enter_attribute(at, written);
    }

    /// Enters a compound statement, and tells whether it has cache hints.
    pub fn enter_block(&mut self, end: Loc, side: Side) -> bool {
        let Some(block) = self.pragmas.of_block(end) else {
            self.scopes.enter_plain_block();
            return false;
        };
        self.scopes.enter_pragmas(end, block.atomic);
        if let Some(number) = self.loop_bodies.remove(&end) {
            self.scopes.cover_loop(number);
        }
        self.usage.walked(end, side);
        !block.hints.is_empty()
    }

    /// Whether `combine` may cover a loop here, whose body ends there.
    pub fn wants_loop(&self, body_end: Loc) -> bool {
        let body = self.pragmas.of_block(body_end).and_then(|block| block.atomic);
        loops::is_candidate(self.scopes.in_force(), body)
    }

    /// Enters such a loop, and gives the number to mark it with, if it needs one.
    pub fn enter_loop(&mut self, at: Loc, body_end: Loc, facts: LoopFacts) -> Option<u32> {
        self.scopes.enter_plain_block();
        let coverage = facts.coverage();
        if coverage == Coverage::Skipped {
            return None;
        }
        let number = self.sites.number(self.clang, at, SiteKind::Loop, InForce::default());
        self.scopes.cover_loop(number);
        self.loop_bodies.insert(body_end, number);
        (coverage == Coverage::Marked).then_some(number)
    }

    /// The number to mark `construct` with, if it needs one.
    pub fn site(&mut self, construct: &Construct, side: Side) -> Option<u32> {
        let in_force = match (construct.kind, side) {
            (ConstructKind::WrittenElsewhere, _) => InForce::default(),
            (ConstructKind::Call, _) if self.scopes.in_force().passed_on().is_none() => {
                return None;
            }
            (_, Side::HostOfBoth) => self.scopes.in_force().without_native(),
            _ => self.scopes.in_force(),
        };
        // An atomic that nothing applies to is a site as well: it may be in a wrapper.
        let kind = sites::kind(construct)?;
        let may_be_atomic = kind != SiteKind::Expression && construct.at != Loc::NOWHERE;
        let number = self.sites.number(self.clang, construct.at, kind, in_force);
        if self.flags.report.is_some() {
            self.origins.add_site(number, self.scopes.blocks(), &self.pragmas);
        }
        if may_be_atomic {
            self.usage.site_in(self.scopes.blocks(), number);
        }
        Some(number)
    }

    /// The number to mark a use of `variable` with, if a cache hint names it.
    pub fn name_site(&mut self, variable: &Variable, at: Loc) -> Option<u32> {
        let blocks = self.scopes.blocks().filter_map(|end| self.pragmas.of_block(end));
        let mut hints: Vec<_> = blocks.flat_map(|block| &block.hints).collect();
        hints.retain(|hint| hint.declared == variable.declared);
        let Some(holder) = names::holder(variable) else {
            hints.iter().for_each(|hint| self.usage.wrong_type(self.clang, hint));
            return None;
        };
        let listed = hints.iter().map(|hint| (hint.direction, hint.hints.clone())).collect();
        let kind = (!hints.is_empty()).then_some(SiteKind::Name { holder, hints: listed })?;
        let number = self.sites.number(self.clang, at, kind, InForce::default());
        hints.iter().for_each(|hint| self.usage.name_used(hint, number));
        Some(number)
    }

    /// Turns the marks in freshly generated IR into metadata.
    pub fn resolve_marks(&self, module: &Module, generator: CodeGenerator) {
        let wrappers = Wrappers::new(generator, &self.pragmas, &self.flags.wrapper_folders);
        let answers = Answers { session: self, wrappers };
        let usage =
            self.compilation.annotate(module, Some(&answers), |found| self.reporter()(found));
        self.usage.warn(self.clang, &self.pragmas, &usage);
    }

    /// Turns the middle-end's diagnostics into Clang's, with a caret where the source is at hand.
    pub fn reporter(&self) -> impl Fn(&[Diagnostic]) + 'static {
        let clang = self.clang;
        let marked: HashMap<_, _> = self.sites.locations().collect();
        let show = move |diagnostic: &Diagnostic| {
            let level = match diagnostic.severity {
                model::Severity::Remark => Level::Note,
                model::Severity::Warning => Level::Warning,
                model::Severity::NewWarning => Level::NewWarning,
                model::Severity::Error => Level::Error,
            };
            let location = diagnostic.location.as_ref();
            match location
                .and_then(|place| marked.get(place).copied().or_else(|| clang.find(place)))
            {
                Some(at) => clang.report(level, at, &diagnostic.message, &[]),
                None => clang.report(level, Loc::NOWHERE, &diagnostic.to_string(), &[]),
            }
        };
        move |diagnostics| diagnostics.iter().for_each(&show)
    }

    fn lowers_all(&self) -> bool {
        self.flags.lower == Some(LowerMode::All)
    }
}

fn settings(compile: Compile, flags: &Flags) -> Settings {
    let default = if compile.prints_ir { LowerMode::None } else { LowerMode::Annotated };
    // The atomics that no site covers are those of IR input, those that Clang makes up, as for an
    // OpenMP reduction, and those of device libraries, which the user cannot promise anything of.
    let options =
        if compile.links_bitcode { flags.options.without_promises() } else { flags.options };
    Settings {
        lower: flags.lower.unwrap_or(default),
        command_line: flags.annotates.then_some(options),
        hint_format: flags.hint_format,
        prints_ir: compile.prints_ir,
        pre_link: compile.precedes_lto,
        sanitizes: compile.sanitizes,
    }
}

/// What the middle-end may ask while it resolves the marks.
struct Answers<'a> {
    session: &'a Session,
    wrappers: Wrappers<'a>,
}

impl FrontEnd for Answers<'_> {
    fn site(&self, number: u32) -> &SourceSite {
        self.session.sites.get(number)
    }

    fn is_wrapper(&self, name: &str) -> bool {
        self.wrappers.contains(name)
    }

    fn lowers_all(&self) -> bool {
        self.session.lowers_all()
    }

    fn hint_format(&self) -> HintFormat {
        self.session.flags.hint_format
    }

    fn origins(&self, site: u32, call: Option<(u32, AtomicOptions)>) -> Option<u32> {
        let Session { clang, flags, origins, compilation, .. } = self.session;
        flags.report.as_ref()?;
        let own = self.site(site).in_force;
        let written = call.map_or(own, |(_, passed)| own.under_caller(passed)).written();
        compilation.add_origins(origins.settings(
            *clang,
            written,
            flags.options,
            site,
            call.map(|(site, _)| site),
        ))
    }
}
