//! Reads what `nvdisasm` prints, a function at a time.

use std::collections::HashMap;
use std::io::BufRead;
use std::rc::Rc;

use crate::error::Result;
use crate::flow::{self, Owner};
use crate::instruction::{Atomic, CMPXCHG, Flow, Form, Instruction, Role};
use crate::isa::{library, sass};
use crate::report::{Frame, Options, Report, Unread};
use crate::source;

#[derive(Default)]
struct Function {
    /// As `nvdisasm` has it: a kernel's own copy of a callee is `$kernel$callee`.
    label: String,
    section: String,
    lines: Vec<Line>,
    labels: HashMap<String, u64>,
}

struct Line {
    address: u64,
    text: String,
    frames: Rc<Vec<Frame>>,
}

/// `ptxas` inlines whatever it can, so only unoptimised code has wrappers.
const DEEPEST_WRAPPER: usize = 5;

pub fn read(
    mut text: impl BufRead + std::io::Seek,
    object: &str,
    options: Options,
) -> Result<Report> {
    let mut wrappers: Vec<String> = vec![];
    let mut report = Report::default();
    for _ in 0..=DEEPEST_WRAPPER {
        let known = wrappers.len();
        report = Report::default();
        text.rewind()?;
        each_function(&mut text, |target, function| {
            let is_wrapper =
                function.audit(object, target, &wrappers[..known], options, &mut report);
            if is_wrapper && !wrappers.contains(&function.label) {
                wrappers.push(function.label.clone());
            }
        })?;
        if wrappers.len() == known {
            break;
        }
    }
    Ok(report)
}

/// Visits each function, with the processor's name.
fn each_function(text: impl BufRead, mut visit: impl FnMut(&str, &Function)) -> Result<()> {
    let (mut target, mut section, mut declared) = (String::new(), String::new(), String::new());
    let mut function = Function::default();
    let (mut frames, mut new_frames, mut labels) = (Rc::default(), vec![], vec![]);
    for line in text.split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let line = line.trim();
        if let Some((address, text)) = instruction(line) {
            if !new_frames.is_empty() {
                frames = Rc::new(new_frames.drain(..).rev().collect());
            }
            function.labels.extend(labels.drain(..).map(|label| (label, address)));
            function.lines.push(Line { address, text, frames: Rc::clone(&frames) });
        } else if let Some(place) = line.strip_prefix("//## File \"") {
            new_frames.extend(frame(place));
        } else if line.strip_suffix(':') == Some(&declared) {
            visit(&target, &function);
            let (label, section) = (declared.clone(), section.clone());
            function = Function { label, section, ..Function::default() };
            (frames, labels) = (Rc::default(), vec![declared.clone()]);
        } else if let Some(label) = line.strip_suffix(':') {
            labels.push(label.into());
        } else if let Some((directive, rest)) = line.split_once(char::is_whitespace) {
            let first = rest.trim_start().split(',').next().unwrap_or_default();
            match directive {
                ".target" => target = first.into(),
                ".headerflags" => target = target_in_flags(rest).unwrap_or(target),
                ".section" => section = first.into(),
                ".type" if rest.ends_with("@function") => declared = first.into(),
                _ => {}
            }
        }
    }
    visit(&target, &function);
    Ok(())
}

/// `/*00c0*/  @P0 BRA `(.L_x_4) ;`. Before Volta, braces pair the instructions that issue together.
fn instruction(line: &str) -> Option<(u64, String)> {
    let (address, text) = line.strip_prefix("/*")?.split_once("*/")?;
    let words = text.trim_matches(|c: char| c.is_whitespace() || ";{}".contains(c));
    let text = words.split_whitespace().collect::<Vec<_>>().join(" ");
    Some((u64::from_str_radix(address, 16).ok()?, text))
}

/// `k.h", line 2 inlined at "k.cu", line 7`. The caller has a line of its own next.
fn frame(place: &str) -> Option<Frame> {
    let (file, rest) = place.split_once("\", line ")?;
    let line = rest.split(' ').next()?.parse().ok().filter(|&line| line != 0);
    Some(Frame { function: None, file: source::tidy(file), line, column: None })
}

/// Before CUDA 13 the processor was among the header's flags, as `EF_CUDA_SM80`.
fn target_in_flags(flags: &str) -> Option<String> {
    let (_, rest) = flags.split_once("EF_CUDA_SM")?;
    let number = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    Some(format!("sm_{number}{}", if flags.contains("ACCELERATORS") { "a" } else { "" }))
}

impl Function {
    /// Adds its atomics to the report, and says whether it is a wrapper of a compare-exchange.
    fn audit(
        &self,
        object: &str,
        target: &str,
        wrappers: &[String],
        options: Options,
        report: &mut Report,
    ) -> bool {
        let symbol = own_name(&self.label);
        let unread = |reason: &str| Unread {
            target: Some(target.into()),
            function: Some(source::demangle(symbol)),
            ..Unread::object(object, reason)
        };
        if let Some(line) = self.lines.iter().find(|line| line.text.starts_with('.')) {
            let reason = format!("nvdisasm knows no instruction at {:#x}", line.address);
            report.unread.push(unread(&reason));
        }
        let matters = |it: &Line| sass::may_be_atomic(&it.text) || called(it, wrappers).is_some();
        if !self.lines.iter().any(matters) {
            return false;
        }
        let parse = |line: &Line| -> Instruction {
            let address_of = |label: &str| self.labels.get(label).copied();
            let mut instruction = sass::parse(line.address, &line.text, address_of);
            if let Some(atomic) = called(line, wrappers).filter(|_| instruction.flow == Flow::Call)
            {
                instruction.role = Role::Atomic(atomic);
            }
            instruction
        };
        let code: Vec<_> = self.lines.iter().map(parse).collect();
        let findings = flow::find(&code, 0..u64::MAX, &sass::results(), options);
        let owner = Owner { object, target, section: &self.section, symbol: Some(symbol) };
        for found in findings.found {
            let at = self.lines.partition_point(|line| line.address < found.address);
            let frames = self.lines.get(at).map(|line| line.frames.to_vec()).unwrap_or_default();
            report.sites.push(found.into_site(&owner, frames));
        }
        report.unread.extend(findings.is_too_large.then(|| unread(flow::TOO_LARGE)));
        findings.is_wrapper
    }
}

/// The atomic that a call to a library or to a wrapper stands for.
fn called(line: &Line, wrappers: &[String]) -> Option<Atomic> {
    let label = line.text.split_once("`(")?.1.strip_suffix(')')?;
    let (op, form) = match library::operation(label) {
        Some(op) => (op, Form::LibraryCall),
        None => wrappers.iter().any(|it| it == label).then_some((CMPXCHG, Form::WrapperCall))?,
    };
    Some(Atomic { op, name: own_name(label).into(), form, space: None })
}

fn own_name(label: &str) -> &str {
    label.strip_prefix('$').and_then(|rest| rest.split_once('$')).map_or(label, |(_, name)| name)
}
