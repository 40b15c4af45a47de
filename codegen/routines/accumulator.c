// The routines behind `combine`'s updates to computed addresses: they choose a
// form as the loop runs. docs/accumulators.md gives the policy in words.
//
// build.rs compiles this to bitcode. passes/combine/routines.rs specialises it
// for one kind of update, and links it into the user's module.
//
// No choice depends on time, and none is a gamble: a form is set up only once
// the updates so far have cost about as much as it will.

#include "forms.h"

enum {
  // passes/combine/scatter.rs makes this many atomics before it calls here.
  FIRST_PAUSE = 512,
  GLANCE_LENGTH = 64,
  SAMPLE_LENGTH = 256,
  // The cells that a glance can tell apart.
  GLANCE_CELLS = 256,
  FIRST_BACKOFF = 8192,
  LONGEST_BACKOFF = 1 << 20,
  // The updates that repay a system call.
  MAPPING_PRICE = 1 << 16,
  LARGEST_ARRAY = 36 * MIB,
  // Fewer bytes than this stay in a core's own cache, and need no prefetch.
  CACHED_BYTES = 256 * KIB,
};

// These two stand for an accumulator that has no slot: it has not asked for
// one, or was refused.
const Head idle = {0};
const Head refused = {.pause = MAPPING_PRICE};

INLINE uint64_t least(uint64_t one, uint64_t other) {
  return one < other ? one : other;
}

static void start_sample(Accumulator *self) {
  self->sample.updates = self->sample.repeats = 0;
  self->sample.first_touches = self->sample.refusals = 0;
}

static void start_blocks(Accumulator *self) {
  open_blocks(self, 8 + least(self->updates / 512, 64));
}

static void forget_addresses(Accumulator *self) {
  self->seen.low = self->covered.low = UINTPTR_MAX;
  self->seen.high = self->covered.high = 0;
  self->since = self->updates;
  self->privatised = self->last_span = 0;
}

__attribute__((noinline)) static Accumulator *start(bool may_map) {
  Lease *lease;
  Accumulator *self = take_slot(&lease, may_map);
  if (!self)
    return NULL;
  self->lease = lease;
  self->head.base = self->head.bytes = self->head.queued = self->blocks = 0;
  self->head.array = self->mapping.start = NULL;
  self->updates = FIRST_PAUSE;
  self->backoff = FIRST_BACKOFF;
  forget_addresses(self);
  start_sample(self);
  self->form = GLANCE;
  fill(self->directory, GLANCE_CELLS * sizeof *self->directory, 0);
  return self;
}

static bool has_had_array(const Accumulator *self) {
  return self->covered.low <= self->covered.high;
}

// How many updates, among addresses that span these bytes, earn an array. More
// updates than cells must repeat, even if no sample shows it.
static uint64_t array_price(size_t span, bool are_reused) {
  uint64_t cells = span / cell_bytes() + 1;
  uint64_t price = are_reused ? cells / 4 : cells + cells / 8;
  return span > SPACE && price < MAPPING_PRICE ? MAPPING_PRICE : price;
}

// Covers what was seen, and a margin for what the samples missed. Addresses
// that have left the last array are moving, so that side gets as much again.
__attribute__((noinline)) static bool try_array(Accumulator *self) {
  Range seen = self->seen, last = self->covered;
  size_t span = seen.high - seen.low, margin = span / 32 + 192 * cell_bytes();
  size_t most = span + 2 * margin + 2 * LINE <= SPACE ? SPACE : LARGEST_ARRAY;
  size_t spare = most - least(most, span + 2 * margin + 2 * LINE);
  bool had_array = has_had_array(self);
  size_t above = had_array && seen.high > last.high ? least(span, spare) : 0;
  size_t below =
      had_array && seen.low < last.low ? least(span, spare - above) : 0;
  uintptr_t base = __builtin_align_down(seen.low - margin - below, LINE);
  size_t bytes = __builtin_align_up(seen.high + margin + above - base, LINE);
  if (bytes > LARGEST_ARRAY || !open_array(self, base, bytes))
    return false;
  self->privatised = bytes;
  self->due = self->updates + bytes / cell_bytes() / 4;
  return true;
}

// Samples no more for a while, and for no longer than `most` updates.
__attribute__((noinline)) static void
back_off(Accumulator *self, bool is_scattered, uint64_t most) {
  size_t length = least(self->backoff, most);
  if (length == self->backoff)
    self->backoff = least(8 * length, LONGEST_BACKOFF);
  self->updates += length;
  close_blocks(self);
  if (is_scattered) {
    open_queue(self, length);
  } else {
    self->form = PAUSE;
    self->head.pause = length;
  }
}

// The first look at the addresses, which must cost a short loop next to
// nothing. It finds the few hot cells of a histogram.
static void glance(Accumulator *self, void *cell) {
  // Cells that are not aligned, against the language's rules, work on x86-64.
  // Their private copies would not.
  if ((uintptr_t)cell % cell_bytes()) {
    self->form = PAUSE;
    self->head.pause = SIZE_MAX;
    return;
  }
  include(&self->seen, cell);
  uintptr_t number = (uintptr_t)cell / cell_bytes();
  uint16_t *entry = &self->directory[number % GLANCE_CELLS];
  uint16_t tag = number / GLANCE_CELLS * 2 + 1;
  self->sample.repeats += *entry == tag;
  *entry = tag;
  if (++self->sample.updates < GLANCE_LENGTH)
    return;

  self->updates += GLANCE_LENGTH;
  size_t span = self->last_span = self->seen.high - self->seen.low;
  size_t cells = span / cell_bytes(), repeats = self->sample.repeats;
  if (repeats >= 2 && cells <= self->updates * least(repeats / 2, 4) &&
      try_array(self))
    return;
  // A sweep through memory has covered few cells so far, and will cover more.
  bool may_be_sweep = cells < 8 * GLANCE_LENGTH;
  back_off(self, span > CACHED_BYTES,
           may_be_sweep ? UINT64_MAX : array_price(span, false));
}

// Every later form is chosen here, after a sample has gone through the blocks.
__attribute__((noinline)) static void choose(Accumulator *self) {
  const Sample *sample = &self->sample;
  self->updates += sample->updates;
  self->repeats_in_blocks += sample->repeats;
  self->privatised += sample->first_touches * BLOCK;
  size_t span = self->seen.high - self->seen.low;
  bool is_spreading = span / 5 * 4 > self->last_span;
  self->last_span = span;
  bool mostly_repeats = 2 * sample->repeats > sample->updates;
  // An array's hits are not counted, so a few repeats after one are enough.
  bool are_reused = 4 * sample->repeats >= sample->updates ||
                    (has_had_array(self) && sample->repeats >= 2);
  bool is_sparse =
      mostly_repeats && span > SPACE && span / 8 > self->privatised;

  uint64_t until_array = UINT64_MAX;
  if (span >= LARGEST_ARRAY) {
    forget_addresses(self);
  } else if (!is_sparse) {
    uint64_t price = array_price(span, are_reused);
    uint64_t paid = self->updates - self->since;
    if (paid < price)
      until_array = is_spreading && !are_reused ? UINT64_MAX : price - paid;
    else if (try_array(self))
      return;
    else
      forget_addresses(self);
  }

  bool is_full = self->blocks == BLOCK_CAPACITY;
  bool is_promising = !is_full && sample->refusals && sample->repeats &&
                      8 * sample->repeats >= sample->first_touches;
  if (mostly_repeats) {
    self->backoff = FIRST_BACKOFF;
  } else if (is_full && self->repeats_in_blocks >= 32 * BLOCK_CAPACITY) {
    // These blocks have served well, but the loop has moved on.
    close_blocks(self);
    start_blocks(self);
  } else if (!is_promising) {
    size_t misses = sample->first_touches + sample->refusals;
    back_off(self, span > CACHED_BYTES && 16 * misses >= sample->updates,
             until_array);
  }
  start_sample(self);
}

__attribute__((noinline)) static void close_form(Accumulator *self) {
  if (self->form == QUEUE)
    close_queue(self);
  if (self->form == ARRAY)
    close_array(self);
  close_blocks(self);
}

// An update that the form does not hold. The blocks follow when the form ends.
__attribute__((noinline)) static void pass_by(Accumulator *self, void *cell,
                                              Total term) {
  apply(cell, term);
  self->head.pause = 0;
  if (self->form == GLANCE) {
    glance(self, cell);
    return;
  }
  include(&self->seen, cell);
  if (self->form != ARRAY || ++self->updates >= self->due) {
    close_form(self);
    start_blocks(self);
    start_sample(self);
  }
}

// Takes one update. The loop calls this once its pause is over, for any update
// that it does not put in the array or the queue itself, and then reads the
// head that this returns.
const Head *gather(Head *head, void *cell, Total term) {
  if (head == &idle || head == &refused) {
    head = (Head *)start(head == &refused);
    if (!head) {
      apply(cell, term);
      return &refused;
    }
  }
  Accumulator *self = (Accumulator *)head;
  uintptr_t offset = (uintptr_t)cell - head->base;
  if (offset < head->bytes) {
    char *total = head->array + offset;
    store_total(total, join(load_total(total), term));
  } else if (head->queued) {
    gather_in_queue(head, cell, term);
  } else if (self->form == BLOCKS) {
    gather_in_blocks(self, cell, term);
    if (++self->sample.updates == SAMPLE_LENGTH)
      choose(self);
  } else {
    pass_by(self, cell, term);
  }
  return head;
}

// Applies all that is pending, and gives the storage back.
void release(Head *head) {
  if (head == &refused)
    return;
  Accumulator *self = (Accumulator *)head;
  close_form(self);
  release_slot(self->lease, self);
}
