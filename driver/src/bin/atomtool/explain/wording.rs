//! What every format says of an atomic, a hint, or code that was not understood.

use atomcc_codegen::record::{self, Atomic, Finding, Hint, Lowering, PromiseMade, Setting, Unread};

use crate::reporting::{Note, count, function_name, short_name};

pub fn headline(atomic: &Atomic) -> String {
    let total = atomic.applied_as.map_or(String::new(), |kind| format!(", then {},", noun(kind)));
    let (subject, noun) = (subject(atomic), noun(atomic.lowering));
    format!("atomic {subject} is {noun}{total} on {}", atomic.place.target)
}

/// As in `fadd f32`. A fence has no type.
pub fn subject(Atomic { op, ty, .. }: &Atomic) -> String {
    if op == "fence" || ty.is_empty() { op.clone() } else { format!("{op} {ty}") }
}

pub fn finding_headline(Finding { name, message }: &Finding) -> String {
    format!("{message} [{name}]")
}

pub fn unread_headline(unread: &Unread) -> String {
    let on = if unread.place.target.is_empty() { "" } else { " on " };
    format!("code that may hold an atomic or a retry loop is unread{on}{}", unread.place.target)
}

pub fn hint_headline(hint @ Hint { key, value, access, place, .. }: &Hint) -> String {
    format!("cache hint {key}({value}) on {access} is {} on {}", fate(hint), place.target)
}

pub fn fate(hint: &Hint) -> &'static str {
    if hint.applied { "applied" } else { "dropped" }
}

/// All that there is to say of an atomic beneath its headline, but for its chain.
pub fn notes(atomic: &Atomic) -> Vec<Note> {
    let Atomic { place, cost, heat, .. } = atomic;
    let wrapper = place.wrapper.as_ref().filter(|_| place.chain.is_empty());
    let through = wrapper.map_or(String::new(), |name| format!(", through {name}"));
    let (cost, function) = (cycles(*cost, atomic), short_name(function_name(place)));
    let mut notes = vec![("why", atomic.reason.clone())];
    notes.extend(semantics(atomic).map(|text| ("ordering", text)));
    notes.push(("cost", format!("{cost}, {heat}, in {function}{through}")));
    notes.extend(
        atomic.options.iter().map(|set| ("option", format!("{}, {}", set.spelling(), origin(set)))),
    );
    notes.extend(atomic.rests_on.iter().map(|made| ("rests on", promise(made))));
    notes.extend(suggestion(atomic).map(|text| ("help", text)));
    let promises = atomic.suggested.iter().flat_map(|gain| &gain.promises);
    notes.extend(promises.map(|made| ("you promise", made.meaning.clone())));
    notes
}

/// As in `relaxed, device scope, global memory`.
pub fn semantics(Atomic { ordering, scope, space, .. }: &Atomic) -> Option<String> {
    let scope = scope.iter().map(|scope| format!("{scope} scope"));
    let space = space.iter().map(|space| format!("{space} memory"));
    let parts: Vec<_> = ordering.iter().cloned().chain(scope).chain(space).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

pub fn suggestion(atomic: &Atomic) -> Option<String> {
    let (options, gain) = (atomic.suggestion.as_ref()?, atomic.suggested.as_ref()?);
    let cost = cycles(gain.cost, atomic);
    let is_ir = [".ll", ".bc"].iter().any(|suffix| atomic.place.file.ends_with(suffix));
    let request = is_ir.then(|| as_flag(options)).flatten();
    let request = request.unwrap_or_else(|| format!("#pragma clang atomic {options}"));
    Some(format!("`{request}` makes it {} of {cost}", noun(gain.lowering)))
}

/// A pragma's options as the flag that IR input takes, if that has them all.
fn as_flag(options: &str) -> Option<String> {
    let flag = format!("-fatomic={}", options.replace('(', ":").replace(')', "").replace(' ', ","));
    let (_, faults) = atomcc_pragma::flags::parse([flag.strip_prefix("-f")?]);
    faults.is_empty().then_some(flag)
}

/// A cost of this atomic, or of its suggestion.
fn cycles(cost: u16, of: &Atomic) -> String {
    let mark = if of.cost_is_estimate { " (estimated)" } else { "" };
    count(cost.into(), "cycle") + mark
}

fn origin(setting: &Setting) -> String {
    let at = setting.file.iter().zip(setting.line).map(|(file, line)| format!(" at {file}:{line}"));
    let whose = if setting.from_caller { "the caller's" } else { "the" };
    match setting.origin {
        record::Origin::TargetDefault => "the target's default".into(),
        record::Origin::CommandLine => "from the command line".into(),
        record::Origin::Attribute => format!("from {whose} attribute{}", String::from_iter(at)),
        record::Origin::Pragma => format!("from {whose} pragma{}", String::from_iter(at)),
        record::Origin::Wrapper => "from a wrapper on the way".into(),
        record::Origin::Metadata => "from the instruction's metadata".into(),
    }
}

fn promise(PromiseMade { option, meaning }: &PromiseMade) -> String {
    format!("{option}: {meaning}")
}

fn noun(lowering: Lowering) -> &'static str {
    match lowering {
        Lowering::Native => "a native instruction",
        Lowering::Llsc => "an LL/SC loop",
        Lowering::Cas => "a CAS loop",
        Lowering::Libcall => "a library call",
        Lowering::Combined => "combined",
        Lowering::Plain => "a plain access",
        Lowering::SourceLoop => "a CAS loop in the source",
        Lowering::Deleted => "deleted",
        Lowering::Error => "more than LLVM can compile",
        Lowering::Unknown => "left to LLVM",
    }
}
