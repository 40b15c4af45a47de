//! The profile's state for a whole process.

use core::cell::UnsafeCell;
use core::ptr;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use super::destination::Destination;
use super::list::List;
use super::signal::{self, Action, Handler, SignalInfo};
use super::tally::Counter;
use super::thread::Thread;
use super::timer::Clock;
use super::unit::{Description, Unit};
use crate::system::libc::{Destructor, Int};
use crate::system::{Lock, Shared, Slot, ThreadKey, keeping_errno};

pub static PROCESS: Shared<Process> = Shared::new(
    Slot::Profile,
    Process {
        threads: List::new(),
        units: List::new(),
        destination: Lock::new(Destination::UNKNOWN),
        setup: UnsafeCell::new(Setup { key: None, handler: 0, processors: 0 }),
        earlier_handler: AtomicUsize::new(0),
        has_lent_signal: AtomicBool::new(false),
        threads_seen: AtomicU64::new(0),
        started: [const { AtomicU64::new(0) }; 3],
        is_child: AtomicBool::new(false),
        lacked_memory: AtomicBool::new(false),
    },
);

pub struct Process {
    pub threads: List<Thread>,
    pub units: List<Description>,
    pub destination: Lock<Destination>,
    setup: UnsafeCell<Setup>,
    /// What handled the signal before we did.
    earlier_handler: AtomicUsize,
    /// The program has put in a handler since, and the timers are off.
    has_lent_signal: AtomicBool,
    threads_seen: AtomicU64,
    /// What [`CLOCKS`] read at the start.
    started: [AtomicU64; 3],
    is_child: AtomicBool,
    /// Some atomics went uncounted.
    pub lacked_memory: AtomicBool,
}

/// Written once, by the first constructor.
struct Setup {
    key: Option<ThreadKey>,
    handler: usize,
    processors: u32,
}

const CLOCKS: [Clock; 3] = [Clock::CALENDAR, Clock::WALL, Clock::PROCESS];

// SAFETY: `setup` is written before any instrumented code of another thread runs.
unsafe impl Sync for Process {}

unsafe extern "C" {
    safe fn sched_getaffinity(process: Int, size: usize, set: &mut [u64; 128]) -> i32;
}

impl Process {
    pub fn start(&self, at_thread_exit: Destructor, at_tick: Handler) {
        self.destination.lock().choose();
        self.read_clocks();
        let mut allowed = [0; 128];
        sched_getaffinity(0, size_of_val(&allowed), &mut allowed);
        let setup = Setup {
            key: ThreadKey::new(Some(at_thread_exit)),
            handler: at_tick as usize,
            processors: allowed.iter().map(|word| word.count_ones()).sum(),
        };
        self.lacked_memory.store(setup.key.is_none(), Relaxed);
        // SAFETY: nothing else reads it yet.
        unsafe { *self.setup.get() = setup };
        self.earlier_handler.store(Action::install(at_tick as usize).handler, Relaxed);
    }

    /// The calling thread's.
    pub fn counters(&self, unit: &Unit) -> Option<&'static [Counter]> {
        // An allocator's atomics may come while the runtime starts, before there is a key. And to ask
        // again for memory would cost every atomic a system call.
        let key = self.setup().key.filter(|_| !self.lacked_memory.load(Relaxed))?;
        let thread = own_thread(key).or_else(|| self.begin_thread(key));
        let counters = unit.describe_in(&self.units).and_then(|()| thread?.counters_for(unit));
        if counters.is_none() {
            self.lacked_memory.store(true, Relaxed);
        }
        counters
    }

    /// A signal that is not from our timers goes where it went before.
    pub fn tick(&self, signal: Int, info: &SignalInfo, context: usize) {
        let is_sender =
            |thread: &&Thread| info.timer_value() == Some(ptr::from_ref(*thread).addr());
        let own = || self.setup().key.and_then(own_thread);
        match if info.is_from_event() { own() } else { self.threads.iter().find(is_sender) } {
            Some(thread) => keeping_errno(|| thread.tick()),
            None if info.is_from_event() => {}
            None => signal::forward(self.earlier_handler.load(Relaxed), signal, info, context),
        }
    }

    /// Runs the timers only while their signal would come to us, and not to the program.
    pub fn follow_signal(&self) {
        let (own, installed) = (self.setup().handler, Action::installed().handler);
        let was_reset = !signal::is_function(installed);
        if was_reset {
            self.earlier_handler.store(Action::install(own).handler, Relaxed);
        }
        let is_lent = !was_reset && installed != own;
        if self.has_lent_signal.swap(is_lent, Relaxed) != is_lent || was_reset {
            for thread in self.threads.iter() {
                thread.sampler.turn(false);
                thread.sampler.turn(!is_lent);
            }
        }
        if let Some(thread) = self.setup().key.and_then(own_thread) {
            thread.sampler.turn(!is_lent && signal::admit());
        }
    }

    /// The child's profile has only its own work.
    pub fn restart_in_child(&self) {
        // SAFETY: the thread that held it, if one did, is not in the child.
        unsafe { self.destination.force_open() };
        self.is_child.store(true, Relaxed);
        self.read_clocks();
        self.threads.iter().for_each(Thread::forget);
        self.threads_seen.store(0, Relaxed);
        if let Some(thread) = self.setup().key.and_then(own_thread) {
            thread.begin(self.threads_seen.fetch_add(1, Relaxed));
            self.follow_signal();
        }
    }

    /// Whether this copy of the runtime started it.
    pub fn is_handled_by(&self, at_tick: Handler) -> bool {
        self.setup().handler == at_tick as usize
    }

    pub fn is_child(&self) -> bool {
        self.is_child.load(Relaxed)
    }

    /// Whether the program has left the timers' signal to us.
    pub fn has_signal(&self) -> bool {
        Action::installed().handler == self.setup().handler
    }

    pub fn processors(&self) -> u32 {
        self.setup().processors
    }

    /// The date of the start, and the wall time and CPU time since, in nanoseconds.
    pub fn times(&self) -> [u64; 3] {
        let start = |index: usize| self.started[index].load(Relaxed);
        let since = |index: usize| CLOCKS[index].read().unwrap_or(0).saturating_sub(start(index));
        [start(0), since(1), since(2)]
    }

    fn begin_thread(&self, key: ThreadKey) -> Option<&'static Thread> {
        let vacant = self.threads.iter().find(|thread| thread.take_over());
        let thread = vacant.or_else(|| self.threads.add(|_| ()))?;
        // This comes first, since a timer may need memory from an allocator that has atomics.
        // SAFETY: the key's destructor takes a `Thread`.
        unsafe { key.set(ptr::from_ref(thread).cast_mut().cast()) };
        thread.begin(self.threads_seen.fetch_add(1, Relaxed));
        self.follow_signal();
        Some(thread)
    }

    fn read_clocks(&self) {
        for (start, clock) in self.started.iter().zip(CLOCKS) {
            start.store(clock.read().unwrap_or(0), Relaxed);
        }
    }

    fn setup(&self) -> &Setup {
        // SAFETY: see `Sync`.
        unsafe { &*self.setup.get() }
    }
}

fn own_thread(key: ThreadKey) -> Option<&'static Thread> {
    // SAFETY: the key holds null or a `Thread`, and none is ever freed.
    unsafe { key.get().cast::<Thread>().as_ref() }
}
