//! Reads the code of an ELF file with LLVM's disassembler.
//!
//! Every instruction is decoded, a chunk at a time. Only a chunk that has an atomic is printed and
//! analysed, so the time is that of decoding, and the memory does not grow with the code.

mod callees;
mod text;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use self::callees::Callees;
use self::text::Text;
use crate::elf::{Elf, Lines, Links, Relocations, Section, Symbols};
use crate::error::Result;
use crate::flow::{self, Found, Owner};
use crate::isa::{Decoder, Processor, library};
use crate::report::{Options, Report, Unread};
use crate::source;

/// A longer function is analysed in parts, each with its neighbours.
const CHUNK: u64 = 64 << 10;
/// How many calls may lie between a compare-exchange and its loop, as without optimisation.
const DEEPEST_WRAPPER: usize = 5;

struct Sweep<'a> {
    symbols: &'a Symbols<'a>,
    callees: Callees<'a>,
    decoder: Decoder,
    options: Options,
    /// With its section's index, by address.
    found: BTreeMap<u64, (usize, Found)>,
    /// The functions that turned out to be wrappers in this round.
    wrappers: Vec<u64>,
    /// By function: how many bytes are no instruction, and the first address, as shown.
    undecoded: BTreeMap<String, (u64, String)>,
    /// The functions that are in doubt, each with why.
    doubts: BTreeSet<(String, String)>,
    /// The libraries' atomics whose addresses were taken for no call that was found.
    escaped: BTreeSet<String>,
}

pub fn read(elf: &Elf, processor: Processor, object: &str, options: Options) -> Result<Report> {
    let symbols = Symbols::read(elf)?;
    let links = Links::read(elf, &symbols, processor.stub_slot)?;
    let mut sweep = Sweep {
        symbols: &symbols,
        callees: Callees::find(elf, &symbols, links)?,
        decoder: Decoder::new(processor)?,
        options,
        found: BTreeMap::new(),
        wrappers: vec![],
        undecoded: BTreeMap::new(),
        doubts: BTreeSet::new(),
        escaped: BTreeSet::new(),
    };
    for round in 0..=DEEPEST_WRAPPER {
        // A stub's jump to a library's atomic is not a use of it.
        for section in elf.code().filter(|it| !it.name.starts_with(".plt") && it.name != ".iplt") {
            let relocations = Relocations::read(elf, &symbols, section)?;
            let text = Text { section, symbols: &symbols, relocations };
            symbols.pieces(section).try_for_each(|piece| sweep.piece(&text, piece, round == 0))?;
        }
        if !sweep.callees.seek_wrappers(std::mem::take(&mut sweep.wrappers)) {
            break;
        }
    }
    Ok(sweep.into_report(elf, object))
}

impl Sweep<'_> {
    /// Later rounds look only for calls to the wrappers that the last one found.
    fn piece(&mut self, text: &Text, piece: Range<u64>, is_first_round: bool) -> Result<()> {
        let (mut starts, mut hits) = (vec![piece.start], vec![]);
        let mut at = piece.start;
        while at < piece.end {
            let (mut is_hit, mut undecoded) = (false, vec![]);
            let chunk = at..piece.end.min(at + CHUNK);
            at = text.decode(&mut self.decoder, chunk, piece.end, |decoder, step| {
                if !step.decoded.is_valid {
                    undecoded.extend((is_first_round && !step.is_zero).then_some(step.range));
                } else {
                    is_hit |= is_first_round && decoder.is_atomic(&step.decoded)
                        || step.target.is_some_and(|target| self.callees.is_sought(target));
                }
            })?;
            hits.extend(is_hit.then_some(starts.len() - 1));
            starts.push(at.min(piece.end));
            self.note_undecoded(text.section, &undecoded);
        }

        let bias = text.section.bias;
        for hit in hits {
            let around = starts[hit.saturating_sub(1)]..starts[(hit + 2).min(starts.len() - 1)];
            let wanted = starts[hit] - bias..starts[hit + 1] - bias;
            let function = text.describe(&mut self.decoder, &self.callees, around)?;
            let findings = flow::find(&function.code, wanted, &self.decoder.results, self.options);
            let section = text.section.index;
            let found = findings.found.into_iter();
            self.found.extend(found.map(|it| (it.address + bias, (section, it))));
            for name in function.escapes {
                let reason = format!("it takes the address of {name}, and no call was found");
                self.doubts.insert((self.function(piece.start), reason));
                self.escaped.insert(name);
            }
            if findings.is_too_large {
                self.doubts.insert((self.function(piece.start), flow::TOO_LARGE.into()));
            }
            if findings.is_wrapper && starts.len() == 2 {
                self.wrappers.push(piece.start);
            }
        }
        Ok(())
    }

    fn note_undecoded(&mut self, section: &Section, ranges: &[Range<u64>]) {
        if let Some(first) = ranges.first() {
            let place = || (0, format!("{:#x} in {}", first.start - section.bias, section.name));
            let (count, _) = self.undecoded.entry(self.function(first.start)).or_insert_with(place);
            *count += ranges.iter().map(|range| range.end - range.start).sum::<u64>();
        }
    }

    fn function(&self, address: u64) -> String {
        let symbol = self.symbols.name_around(address);
        symbol.map_or(source::UNNAMED.into(), |symbol| source::demangle(&symbol))
    }

    /// The libraries' atomics that the file must use in some way that was not seen.
    fn unexplained_imports(&self) -> BTreeSet<Cow<'_, str>> {
        let called = self.found.values().filter_map(|(_, found)| found.library_call());
        let seen: BTreeSet<_> = called.chain(self.escaped.iter().map(String::as_str)).collect();
        let atomics = self.symbols.imports().filter(|name| library::operation(name).is_some());
        atomics.filter(|name| !seen.contains(&**name)).collect()
    }

    fn into_report(self, elf: &Elf, object: &str) -> Report {
        let target = self.decoder.processor.name;
        let unread = |function, reason| Unread {
            target: Some(target.into()),
            function,
            ..Unread::object(object, reason)
        };
        let mut report = Report::default();
        for (function, (count, first)) in &self.undecoded {
            let reason = format!("{count} bytes are no known instruction, the first at {first}");
            report.unread.push(unread(Some(function.clone()), reason));
        }
        for (function, reason) in &self.doubts {
            report.unread.push(unread(Some(function.clone()), reason.clone()));
        }
        for name in self.unexplained_imports() {
            report.unread.push(unread(None, format!("it imports {name}, and no call was found")));
        }
        report.stripped.extend(self.symbols.is_stripped.then(|| object.into()));
        if self.found.is_empty() {
            return report;
        }

        let lines = Lines::read(elf, self.symbols);
        let frames = lines.and_then(|lines| lines.frames(self.found.keys().copied()));
        let frames = frames.unwrap_or_else(|error| {
            report.unread.push(unread(None, format!("its debug info was not read, as {error}")));
            vec![vec![]; self.found.len()]
        });
        for ((address, (section, found)), frames) in self.found.into_iter().zip(frames) {
            let symbol = self.symbols.name_around(address);
            let section = &elf.sections[section].name;
            let owner = Owner { object, target, section, symbol: symbol.as_deref() };
            report.sites.push(found.into_site(&owner, frames));
        }
        report
    }
}
