//! The plugin's state for one translation unit.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::env;
use std::rc::Rc;

use atomcc_codegen::{Compilation, DataPath, HintedData, NameHints, Settings, SiteKind};
use atomcc_pragma::flags::{self, Flags};
use atomcc_pragma::loops::{self, Coverage, LoopFacts};
use atomcc_pragma::{AtomicOptions, InForce, LowerMode, Reach, ScopeStack, Severity};
use atomcc_rules::model::{self, Diagnostic, Miscompile};
use inkwell::module::Module;

use crate::answers::Answers;
use crate::bridge::{
    Clang, CodeGenerator, Compile, Construct, ConstructKind, Level, Loc, Side, Span, Variable,
};
use crate::functions::Functions;
use crate::origins::Origins;
use crate::pragmas::{NameHint, Pragmas};
use crate::restricted::Extent;
use crate::sites::{self, Sites};
use crate::unreached::Warnings;
use crate::unused::Usage;
use crate::{names, report, unrepaired};

pub struct Session {
    pub clang: Clang,
    pub flags: Flags,
    pub pragmas: Pragmas,
    pub scopes: ScopeStack<Loc>,
    pub compilation: Rc<Compilation>,
    /// The operators that Clang miscompiles, as the walk has found them.
    pub operators: Vec<(Loc, Miscompile)>,
    origins: Origins,
    sites: Sites,
    usage: Usage,
    /// The number of each covered loop whose body the walk has yet to enter, by that body's end.
    loop_bodies: HashMap<Loc, u32>,
    /// The last function body that has an atomic pragma. All its calls are marked, so that a call
    /// with no mark is one that Clang made up.
    restricted_body: Option<Extent>,
    /// For the test of the net: `ATOMCC_MARK_NOTHING` makes the walk miss every atomic and call.
    marks_nothing: bool,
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
            operators: vec![],
            origins: Origins::default(),
            sites: Sites::default(),
            usage: Usage::default(),
            loop_bodies: HashMap::new(),
            restricted_body: None,
            marks_nothing: env::var_os("ATOMCC_MARK_NOTHING").is_some(),
            flags,
        })
    }

    /// Code that asks for nothing is never even walked.
    pub fn wants_marks(&self) -> bool {
        self.repairs() || self.flags.report.is_some()
    }

    /// A repair is right anywhere, so it need not wait to see where a pragma reaches.
    pub fn repairs(&self) -> bool {
        self.pragmas.any_seen() || self.flags_repair()
    }

    fn flags_repair(&self) -> bool {
        self.flags.annotates || self.flags.lower == Some(LowerMode::All)
    }

    pub fn enter_attribute(&mut self, at: Loc, written: AtomicOptions) {
        self.origins.add_attribute(at, written);
        let has_pragma =
            |&end: &Loc| self.pragmas.of_block(end).is_some_and(|block| block.atomic.is_some());
        if let Some(block) = self.scopes.blocks().filter(has_pragma).last() {
            self.pragmas.restricted.restrict(block, written);
        }
        self.scopes.enter_attribute(at, written);
    }

    /// Starts on a function, with its initializers and handlers, or on any other body of code.
    pub fn start_body(&mut self, body: Span) {
        if !self.pragmas.restricted.is_empty() && !self.is_in_restricted_body(body.end) {
            let extent = self.extent(body);
            if self.pragmas.restricted.any_in(&extent) {
                self.restricted_body = Some(extent);
            }
        }
    }

    /// Enters a compound statement, and tells whether it has cache hints.
    pub fn enter_block(&mut self, braces @ Span { end, .. }: Span, side: Side) -> bool {
        let is_whole = braces.begin != Loc::NOWHERE;
        if is_whole {
            self.start_body(braces);
        }
        let Some(block) = self.pragmas.of_block(end) else {
            self.scopes.enter_plain_block();
            return false;
        };
        self.scopes.enter_pragmas(end, block.atomic);
        if let Some(number) = self.loop_bodies.remove(&end) {
            self.scopes.cover_loop(number);
        }
        self.usage.walked(end, side, is_whole);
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
        let number = self.sites.number(self.clang, at, SiteKind::Loop, InForce::default(), None);
        self.scopes.cover_loop(number);
        self.loop_bodies.insert(body_end, number);
        (coverage == Coverage::Marked).then_some(number)
    }

    /// The number to mark `construct` with, if it needs one.
    pub fn site(&mut self, construct: &Construct, side: Side) -> Option<u32> {
        let in_force = match (construct.kind, side) {
            _ if self.marks_nothing => return None,
            (ConstructKind::OpenMPCritical, _) => {
                self.usage.critical_in(self.scopes.blocks(), construct.at);
                return None;
            }
            (ConstructKind::AlignedStruct, _)
                if self.scopes.in_force().written().packed != Some(true) =>
            {
                return None;
            }
            (ConstructKind::WrittenElsewhere | ConstructKind::AlignedStruct, _) => {
                InForce::default()
            }
            (ConstructKind::Call, _)
                if self.scopes.in_force().passed_on().is_none()
                    && !self.is_in_restricted_body(construct.at) =>
            {
                return None;
            }
            (_, Side::HostOfBoth) => self.scopes.in_force().without_native(),
            _ => self.scopes.in_force(),
        };
        // An atomic that nothing applies to is a site as well: it may be in a wrapper.
        let kind = sites::kind(construct)?;
        let may_be_atomic = !matches!(kind, SiteKind::Expression | SiteKind::Aligned(_))
            && construct.at != Loc::NOWHERE;
        let number = self.sites.number(
            self.clang,
            construct.at,
            kind,
            in_force,
            self.scopes.blocks().last(),
        );
        if self.flags.traces_options() {
            self.origins.add_site(number, self.scopes.blocks(), &self.pragmas);
        }
        if may_be_atomic {
            self.usage.site_in(self.scopes.blocks(), number);
        }
        Some(number)
    }

    /// The number to mark a use of `variable` with, if a cache hint's name starts there.
    pub fn name_site(&mut self, variable: &Variable, at: Loc) -> Option<u32> {
        let blocks =
            self.scopes.blocks().filter_map(|end| Some((end, self.pragmas.of_block(end)?)));
        let mut hinted: Vec<(DataPath, Vec<&NameHint>, Span)> = vec![];
        for (end, hint) in
            blocks.flat_map(|(end, block)| block.hints.iter().map(move |it| (end, it)))
        {
            let paths = names::locate(self.clang, variable, &hint.name, hint.declared)
                .inspect_err(|fault| self.usage.wrong_type(self.clang, hint, &fault.message));
            for path in paths.unwrap_or_default() {
                let code = Span { begin: hint.at, end };
                match hinted.iter_mut().find(|(known, ..)| *known == path) {
                    Some((_, hints, innermost)) => {
                        hints.push(hint);
                        *innermost = code;
                    }
                    None => hinted.push((path, vec![hint], code)),
                }
            }
        }
        let by_default = self.scopes.in_force().written().reach;
        let mut numbers = vec![];
        for (path, hints, code) in hinted {
            let listed = hints.iter().map(|hint| NameHints {
                direction: hint.direction,
                hints: hint.hints.clone(),
                reach_calls: hint.reach.or(by_default) == Some(Reach::Calls),
            });
            let (starts_at_this, listed) = (names::is_this(variable), listed.collect());
            let name = self.sites.name(
                self.clang,
                at,
                HintedData { path, starts_at_this, hints: listed },
                code,
            );
            hints.iter().for_each(|hint| self.usage.name_used(hint, name));
            numbers.push(name);
        }
        let kind = (!numbers.is_empty()).then_some(SiteKind::Variable { names: numbers })?;
        Some(self.sites.number(self.clang, at, kind, InForce::default(), None))
    }

    /// Turns the marks in freshly generated IR into metadata.
    pub fn resolve_marks(&mut self, module: &Module, generator: CodeGenerator) {
        let around = self.sites_around(module, generator);
        let functions = &Functions::new(generator, &self.pragmas, &self.flags.wrapper_folders);
        let Self { clang, ref flags, ref compilation, ref sites, ref origins, ref pragmas, .. } =
            *self;
        let (has_options, atomics) = (self.wants_marks(), OnceCell::new());
        let answers = Answers {
            clang,
            flags,
            has_options,
            repairs: self.repairs(),
            generator,
            compilation,
            sites,
            origins,
            functions,
            around,
            atomics,
            recorded: Default::default(),
        };
        if !self.flags_repair() && pragmas.any_reaches_calls() {
            unrepaired::warn(clang, module, functions, &self.operators);
        }
        let outcome = compilation.annotate(module, Some(&answers), |found| self.reporter()(found));
        Warnings { clang, pragmas, sites, functions, usage: &self.usage, outcome: &outcome }.give();
        self.usage.warn_of_hints(clang, pragmas, &outcome);
    }

    /// Makes a site for the unmarked code of each function that a restricted block overlaps. It has the
    /// restrictions of all those blocks, and none of their promises.
    fn sites_around(&mut self, module: &Module, generator: CodeGenerator) -> HashMap<String, u32> {
        let (mut around, functions) =
            (HashMap::new(), Functions::new(generator, &self.pragmas, &[]));
        let defined = module.get_functions().filter(|function| function.count_basic_blocks() > 0);
        for function in defined.take_while(|_| !self.pragmas.restricted.is_empty()) {
            let name = function.get_name().to_string_lossy().into_owned();
            let Some(body) = functions.body(&name) else { continue };
            let blocks = self.pragmas.restricted.overlapping(&self.extent(body));
            let Some(options) = self.pragmas.restricted.of_all(&blocks) else { continue };
            let in_force = self.scopes.in_force().under_caller(options);
            let number = self.sites.number(
                self.clang,
                body.begin,
                SiteKind::Unmarked,
                in_force,
                Some(body.end),
            );
            self.usage.unmarked_site_in(blocks.iter().copied(), number);
            if self.flags.traces_options() {
                self.origins.add_site(number, blocks.into_iter().rev(), &self.pragmas);
            }
            around.insert(name, number);
        }
        around
    }

    fn extent(&self, Span { begin, end }: Span) -> Extent {
        self.clang.offset(begin)..=self.clang.offset(end)
    }

    fn is_in_restricted_body(&self, at: Loc) -> bool {
        self.restricted_body.as_ref().is_some_and(|body| body.contains(&self.clang.offset(at)))
    }

    /// Turns the middle-end's diagnostics into Clang's, with a caret where the source is at hand.
    pub fn reporter(&self) -> impl Fn(&[Diagnostic]) + 'static {
        let clang = self.clang;
        let marked: HashMap<_, _> = self.sites.locations().collect();
        let show = move |diagnostic: &Diagnostic| {
            let level = match diagnostic.severity {
                model::Severity::Remark => Level::LoneNote,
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
        profiles: flags.profiles,
        checks: flags.checks,
    }
}
