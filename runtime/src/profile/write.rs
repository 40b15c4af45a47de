//! Prints the profile, which is JSON. `atomtool`'s `profile/file.rs` describes each field.

use core::ffi::{CStr, c_char, c_void};
use core::fmt::{self, Write};
use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;
use core::{hint, ptr};

use super::destination::PATH_MAX;
use super::process::Process;
use super::tally::{Counter, MAX_SAMPLES};
use super::thread::{Times, UnitCounters};
use super::timer::Clock;
use super::unit::Description;
use crate::system::libc::{self, LoadedObject};
use crate::system::{self, Output};

const VERSION: u32 = 1;

/// The samples that are written for one probe, over all threads.
const SAMPLES_OF_A_PROBE: usize = 2 * MAX_SAMPLES;
/// The same for a probe with under a thousandth of the busiest counter's count.
const SAMPLES_OF_A_MINOR_PROBE: usize = 128;

unsafe extern "C" {
    fn readlink(path: *const c_char, to: *mut u8, size: usize) -> isize;
}

pub fn all(process: &Process, to: &mut Output) {
    // `Output` remembers a failure.
    let _ = print(process, to);
}

fn print(process: &Process, to: &mut Output) -> fmt::Result {
    // Threads may still be running, and starting. Their times are read before the process's.
    let threads = process.threads.iter();
    write!(to, r#"{{"format":"atomcc-profile","version":{VERSION},"threads":"#)?;
    list(to, threads.clone(), |to, thread| {
        let Times { whole, sampled, waited, ticks } = thread.times();
        write!(to, r#"{{"cpu_ns":{whole},"waited_ns":{waited},"#)?;
        write!(to, r#""sampled_ns":{sampled},"ticks":{ticks}}}"#)
    })?;
    let [started, wall, cpu] = process.times();
    write!(to, r#","started_ns":{started},"wall_ns":{wall},"cpu_ns":{cpu},"#)?;
    write!(to, r#""processors":{},"atomic_ps":{},"#, process.processors(), time_an_atomic())?;
    let at_ticks = threads.clone().any(|thread| thread.sampler.was_refused());
    write!(to, r#""sampled_at_ticks":{at_ticks},"#)?;
    let (has_signal, is_whole) = (process.has_signal(), !process.lacked_memory.load(Relaxed));
    write!(to, r#""kept_signal":{has_signal},"counted_all":{is_whole},"objects":["#)?;
    let mut objects = (&mut *to, "");
    // SAFETY: the callback takes this context.
    unsafe { libc::dl_iterate_phdr(print_object, (&raw mut objects).cast()) };

    let owned =
        threads.enumerate().flat_map(|(at, one)| one.units.iter().map(move |own| (at, own)));
    let busiest = owned.clone().flat_map(|(_, own)| own.all()).map(Counter::count).max();
    let units = process.units.iter();
    let is_first = |unit: &&Description| {
        let first = units.clone().find(|other| other.digest == unit.digest);
        first.is_some_and(|first| ptr::eq(first, *unit))
    };
    write!(to, "],\n\"units\":")?;
    list(to, units.clone().filter(is_first), |to, unit| {
        write!(to, "\n{{\"probes\":")?;
        to.write_bytes(unit.json());
        write!(to, ",\"tallies\":")?;
        let own = owned.clone().filter(|(_, own)| own.digest == unit.digest);
        print_tallies(to, own, busiest.unwrap_or(0))?;
        write!(to, "}}")
    })?;
    writeln!(to, "}}")
}

fn print_tallies(
    to: &mut Output,
    threads: impl Iterator<Item = (usize, &'static UnitCounters)> + Clone,
    busiest: u64,
) -> fmt::Result {
    let probes = threads.clone().map(|(_, own)| own.all().len()).min().unwrap_or(0);
    let tallies = (0..probes).flat_map(|probe| {
        let counters = threads.clone().map(move |(thread, own)| (thread, &own.all()[probe]));
        // A thread that still runs changes its count, so each tally's is read once.
        let counters = counters.map(|(thread, counter)| (thread, counter, counter.count()));
        let used = counters.filter(|&(.., count)| count > 0);
        let is_minor = used.clone().map(|(.., count)| count).sum::<u64>() < busiest / 1000;
        let budget = if is_minor { SAMPLES_OF_A_MINOR_PROBE } else { SAMPLES_OF_A_PROBE };
        let each = budget.div_ceil(used.clone().count().max(1));
        used.map(move |(thread, counter, count)| (probe, thread, counter, count, each))
    });
    list(to, tallies, |to, (probe, thread, counter, count, most)| {
        let (failures, ticks) = (counter.failures.load(Relaxed), counter.ticks.load(Relaxed));
        write!(to, "\n{{\"probe\":{probe},\"thread\":{thread},\"count\":{count},")?;
        write!(to, r#""failures":{failures},"ticks":{ticks},"samples":"#)?;
        // A golden-ratio sequence thins them evenly, and keeps step with no loop.
        let samples = counter.samples();
        let is_kept = |&index: &usize| {
            (u64::from((index as u32).wrapping_mul(0x9e37_79b9)) * samples.len() as u64) >> 32
                < most as u64
        };
        list(to, (0..samples.len()).filter(is_kept), |to, index| {
            let (number, address, is_unchanged) = samples[index].get();
            write!(to, "[{number},{address},{}]", u8::from(is_unchanged))
        })?;
        write!(to, "}}")
    })
}

unsafe extern "C" fn print_object(object: &LoadedObject, _: usize, context: *mut c_void) -> i32 {
    // SAFETY: `print` passes this context, the loader a C string, and the buffer comes with its size.
    let ((to, separator), path) = unsafe {
        let path = match if object.name.is_null() { c"" } else { CStr::from_ptr(object.name) } {
            name if !name.is_empty() => name.to_bytes(),
            _ => {
                let own = system::map_slice(PATH_MAX).unwrap_or_default();
                let length = readlink(c"/proc/self/exe".as_ptr(), own.as_mut_ptr(), own.len());
                &own[..length.max(0) as usize]
            }
        };
        (&mut *context.cast::<(&mut Output, &str)>(), path)
    };
    let _ = write!(to, "{separator}{{\"base\":{},\"path\":\"", object.base);
    for letter in path.utf8_chunks().flat_map(|chunk| chunk.valid().chars()) {
        let _ = match letter {
            '\0'..' ' | '"' | '\\' => write!(to, "\\u{:04x}", u32::from(letter)),
            _ => to.write_char(letter),
        };
    }
    to.write_bytes(b"\"}");
    *separator = ",";
    0
}

fn list<T>(
    to: &mut Output,
    items: impl Iterator<Item = T>,
    mut print: impl FnMut(&mut Output, T) -> fmt::Result,
) -> fmt::Result {
    to.write_char('[')?;
    for (index, item) in items.enumerate() {
        to.write_str(if index == 0 { "" } else { "," })?;
        print(to, item)?;
    }
    to.write_char(']')
}

/// The picoseconds of an add that no other thread contends for.
fn time_an_atomic() -> u64 {
    let (cell, now) = (AtomicU64::new(0), || Clock::WALL.read().unwrap_or(0));
    let thousand = |_| {
        let start = now();
        (0..1000).for_each(|_| _ = hint::black_box(&cell).fetch_add(1, Relaxed));
        now().saturating_sub(start)
    };
    (0..8).map(thousand).min().unwrap_or(0)
}
