// The routines behind `combine`'s updates to computed addresses: they choose a
// form as the loop runs. docs/accumulators.md gives the policy in words.
//
// build.rs compiles this to bitcode. passes/combine/routines.rs specialises it
// for one kind of update, and links it into the user's module.
//
// Counts and addresses decide, never time.

#include "price.h"

enum {
  // A loop makes this many atomics before it calls here, unless it is known to
  // be long. passes/combine/scatter.rs has it too.
  FIRST_PAUSE = 512,
  GLANCE_LENGTH = 2 * QUEUE_LENGTH,
  SAMPLE_LENGTH = 256,
  // A glance can tell two to the power of this many cells apart.
  GLANCE_BITS = 8,
  FIRST_BACKOFF = 1 << 13,
  LONGEST_BACKOFF = 1 << 20,
  // The updates before a slot is asked for again, and may be mapped.
  SLOT_PRICE = 1 << 16,
  LARGEST_ARRAY = 36 * MIB,
  // Fewer bytes than this stay in a core's own cache, and need no prefetch.
  CACHED_BYTES = 256 * KIB,
};

#define NEVER UINT64_MAX

// These two stand for an accumulator that has no slot: it has not asked for
// one, or was refused.
const Head idle = {0};
const Head refused = {.countdown = SLOT_PRICE};

static void start_sample(Accumulator *self) {
  self->sample.updates = self->sample.repeats = self->sample.extremes = 0;
  self->sample.first_touches = self->sample.refusals = 0;
}

static void start_glance(Accumulator *self) {
  fill(self->directory, sizeof *self->directory << GLANCE_BITS, 0);
  open_queue(self, GLANCE, QUEUE_LENGTH);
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

__attribute__((noinline)) static Accumulator *start(bool may_map,
                                                    size_t trips_left) {
  Lease *lease;
  Accumulator *self = take_slot(&lease, may_map);
  if (!self)
    return NULL;
  self->lease = lease;
  self->head.base = self->head.bytes = self->blocks = 0;
  self->head.array = self->mapping.start = NULL;
  self->updates = FIRST_PAUSE;
  forget_addresses(self);
  self->since = 0;
  self->trips_left = trips_left;
  restart_rate(self);
  self->backoff = FIRST_BACKOFF;
  // As if a pause had just ended, with a glance to follow.
  self->form = PAUSE;
  self->glances_next = true;
  return self;
}

static bool has_had_array(const Accumulator *self) {
  return self->covered.low <= self->covered.high;
}

static bool is_first_glance(const Accumulator *self) {
  return self->updates == FIRST_PAUSE + GLANCE_LENGTH;
}

// Whether the loop is known to go on for so long that another look is no cost.
static bool is_long(const Accumulator *self) {
  return self->trips_left != UNKNOWN && will_make(self, 4 * FIRST_BACKOFF);
}

// Whether the span has grown much since the last look.
static bool note_span(Accumulator *self) {
  size_t last = self->last_span;
  self->last_span = self->seen.high - self->seen.low;
  return self->last_span / 5 * 4 > last;
}

// Covers what was seen, and a margin for what the samples missed. Addresses
// that have left the last array are moving, so that side gets as much again.
INLINE bool try_array(Accumulator *self) {
  Range seen = self->seen, last = self->covered;
  size_t span = seen.high - seen.low;
  size_t margin = (is_first_glance(self) ? span / 8 : span / 32 + span / 64) +
                  128 * cell_bytes();
  size_t needed = span + 2 * margin + LINE + BLOCK;
  size_t most = needed <= SPACE ? SPACE : LARGEST_ARRAY;
  size_t spare = most - least(most, needed);
  bool had_array = has_had_array(self);
  size_t above = had_array && seen.high > last.high ? least(span, spare) : 0;
  size_t below =
      had_array && seen.low < last.low ? least(span, spare - above) : 0;
  uintptr_t base = __builtin_align_down(seen.low - margin - below, LINE);
  size_t bytes = __builtin_align_up(seen.high + margin + above - base, BLOCK);
  if (bytes > LARGEST_ARRAY || !open_array(self, base, bytes))
    return false;
  self->privatised = bytes;
  self->due = self->updates + bytes / cell_bytes() / 4;
  return true;
}

// Opens an array if one is earned, and gives zero. Otherwise it gives the
// updates that are still to be made.
__attribute__((noinline)) static uint64_t earn_array(Accumulator *self,
                                                     Pattern pattern) {
  size_t span = self->seen.high - self->seen.low;
  if (span < LARGEST_ARRAY) {
    uint64_t price = array_price(self, span, pattern);
    uint64_t paid = self->updates - self->since;
    // The next look will find the span a little wider.
    if (paid < price)
      return price + price / 8 - paid;
    if (try_array(self))
      return 0;
  }
  forget_addresses(self);
  return NEVER;
}

// Looks at no more addresses for a while, or until an array is earned.
__attribute__((noinline)) static void
back_off(Accumulator *self, bool is_scattered, uint64_t until_array) {
  size_t length = least(self->backoff, until_array);
  self->glances_next = length < self->backoff;
  if (length == self->backoff)
    self->backoff = least(8 * length, LONGEST_BACKOFF);
  self->updates += length;
  close_blocks(self);
  if (is_scattered) {
    open_queue(self, QUEUE, length);
  } else {
    close_queue(self);
    self->form = PAUSE;
    self->head.countdown = length;
  }
}

// Adds the addresses in the queue to a glance. Gives whether they are aligned.
INLINE bool look_at_queue(Accumulator *self) {
  Range seen = self->seen;
  uintptr_t bits = 0;
  size_t repeats = 0, extremes = 0;
#pragma clang loop unroll(disable) vectorize(disable)
  for (size_t at = 0; at < QUEUE_LENGTH; at++) {
    uintptr_t cell = (uintptr_t)self->head.queue[at].cell;
    bits |= cell;
    extremes += is_outside(seen, cell);
    include(&seen, (void *)cell);
    uint32_t hash = (uint32_t)(cell / cell_bytes()) * GOLDEN_RATIO;
    uint16_t *entry = &self->directory[hash >> (32 - GLANCE_BITS)];
    uint16_t tag = hash >> (16 - GLANCE_BITS) | 1;
    repeats += *entry == tag;
    *entry = tag;
  }
  self->seen = seen;
  self->sample.updates += QUEUE_LENGTH;
  self->sample.repeats += repeats;
  // In its first half, any glance meets many.
  self->sample.extremes = extremes;
  return bits % cell_bytes() == 0;
}

// A look at the addresses that costs a short loop next to nothing. It finds the
// hot cells of a histogram, and the span of random addresses.
__attribute__((noinline)) static void glance(Accumulator *self) {
  // Cells that are not aligned, against the language's rules, work on x86-64.
  // Their private copies would not.
  if (!look_at_queue(self)) {
    close_queue(self);
    self->head.countdown = PTRDIFF_MAX;
    return;
  }
  const Sample *sample = &self->sample;
  if (sample->updates < GLANCE_LENGTH) {
    self->head.countdown = -QUEUE_LENGTH;
    return;
  }
  self->updates += GLANCE_LENGTH;
  if (is_first_glance(self) && is_long(self))
    self->backoff /= 8;
  bool is_spreading = note_span(self), is_steady = sample->extremes <= 6;
  size_t span = self->last_span;
  uint64_t until_array = NEVER;
  if (sample->repeats >= 8) {
    // A wider span may be a few cells that lie far apart, as blocks will show.
    if (span <= SPACE)
      until_array = earn_array(self, REUSED);
  } else if (is_steady || !is_first_glance(self)) {
    until_array = earn_array(self, is_steady ? STEADY : UNREVEALING);
  }
  if (!until_array)
    return;
  // Without repeats, a sample in the blocks must wait for a longer loop.
  bool is_too_soon = sample->repeats < 4 && self->backoff <= FIRST_BACKOFF;
  back_off(self, span > CACHED_BYTES,
           is_spreading && !is_steady ? NEVER : until_array);
  self->glances_next |= is_too_soon;
}

// Chooses the next form after a sample has gone through the blocks.
__attribute__((noinline)) static void choose(Accumulator *self) {
  const Sample *sample = &self->sample;
  self->updates += sample->updates;
  self->repeats_in_blocks += sample->repeats;
  self->privatised += sample->first_touches * BLOCK;
  bool is_spreading = note_span(self);
  size_t span = self->last_span;
  bool mostly_repeats = 2 * sample->repeats > sample->updates;
  // An array's hits are not counted, so a few repeats after one are enough.
  bool are_reused = 4 * sample->repeats >= sample->updates ||
                    (has_had_array(self) && sample->repeats >= 2);
  bool is_sparse = mostly_repeats && span > SPACE && span < LARGEST_ARRAY &&
                   span / 8 > self->privatised;

  size_t misses = sample->first_touches + sample->refusals;
  bool is_steady = !is_spreading && 8 * sample->extremes < misses;
  Pattern pattern = are_reused ? REUSED : is_steady ? STEADY : UNREVEALING;

  uint64_t until_array = is_sparse ? NEVER : earn_array(self, pattern);
  if (!until_array)
    return;
  if (is_spreading && !are_reused)
    until_array = NEVER;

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
    back_off(self, span > CACHED_BYTES && 16 * misses >= sample->updates,
             until_array);
    // A glance is too short to see these repeats.
    self->glances_next &= !are_reused;
  }
  start_sample(self);
}

__attribute__((noinline)) static void close_form(Accumulator *self) {
  close_queue(self);
  if (self->form == ARRAY)
    close_array(self);
  close_blocks(self);
}

// An update that the form does not hold, and which may end it.
__attribute__((noinline)) static void pass_by(Accumulator *self, void *cell,
                                              Total term) {
  apply(cell, term);
  if (self->form == GLANCE) {
    glance(self);
    return;
  }
  include(&self->seen, cell);
  if (self->form == ARRAY) {
    if (++self->updates < self->due)
      return;
    restart_rate(self);
    self->glances_next = false;
  }
  start_sample(self);
  if (self->glances_next) {
    start_glance(self);
  } else {
    close_form(self);
    start_blocks(self);
  }
}

// Takes one update. The loop calls this once its pause is over, for any update
// that it does not put in the array or the queue itself, and then reads the
// head that this returns. It keeps the countdown in a register meanwhile.
const Head *gather(Head *head, void *cell, Total term, ptrdiff_t countdown,
                   size_t trips_left) {
  if (head == &idle || head == &refused) {
    head = (Head *)start(head == &refused, trips_left);
    if (!head) {
      apply(cell, term);
      return &refused;
    }
  }
  Accumulator *self = (Accumulator *)head;
  head->countdown = countdown;
  self->trips_left = trips_left;
  uintptr_t offset = (uintptr_t)cell - head->base;
  if (offset < head->bytes) {
    char *total = head->array + offset;
    store_total(total, join(load_total(total), term));
  } else if (countdown) {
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
