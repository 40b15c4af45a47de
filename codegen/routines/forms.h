// An accumulator, and the three forms that it keeps updates in: a queue, blocks
// and an array.

#ifndef ATOMCC_FORMS_H
#define ATOMCC_FORMS_H

#include "storage.h"

enum {
  QUEUE_LENGTH = 32,
  MOST_BLOCKS = 448,
  DIRECTORY_BITS = 10,
};

// An empty entry of the queue has no cell.
typedef struct {
  _Alignas(8) void *cell;
  _Alignas(8) Total term;
} Update;

// What the loop's own code reads. `Field` in passes/combine/scatter.rs has the
// same order.
typedef struct {
  // So many updates are to be plain atomics or, if it is negative, are to go
  // through the queue.
  ptrdiff_t countdown;
  // `array` is a private copy of the `bytes` from `base` on.
  uintptr_t base;
  size_t bytes;
  char *array;
  Update queue[QUEUE_LENGTH];
} Head;

static_assert(offsetof(Head, queue) == 4 * sizeof(void *));

// What the latest updates met.
typedef struct {
  size_t updates;
  // To a cell that had a total already.
  size_t repeats;
  // To a block that had no copy: it got one, or the update was an atomic.
  size_t first_touches, refusals;
  // To an address, or a new block, outside all that were seen before it.
  size_t extremes;
} Sample;

// The addresses from `low` to `high`, both included.
typedef struct {
  uintptr_t low, high;
} Range;

typedef enum { GLANCE, PAUSE, QUEUE, BLOCKS, ARRAY } Form;

// It stands at the start of its slot.
typedef struct {
  Head head;
  Lease *lease;
  // The array's, if that is too large for `space`.
  Mapping mapping;

  Form form;
  // Updates are counted unless they hit the array. At `due`, the array ends.
  uint64_t updates, due;
  Sample sample;
  // How many updates the next pause or spell of queueing lasts.
  size_t backoff;
  // A glance follows it, and not a sample in the blocks.
  bool glances_next;

  // As the loop last said, and as of an earlier count of updates.
  size_t trips_left;
  struct {
    uint64_t updates;
    size_t trips_left;
  } rate_since;

  // The addresses seen since update number `since`, and the bytes of the blocks
  // and arrays that were privatised for them.
  Range seen;
  uint64_t since, privatised;
  // The last array's cells, and the size of `seen` after the last sample.
  Range covered;
  size_t last_span;

  size_t blocks, ration, repeats_in_blocks;
  // Open addressing, by a block's address. An entry is its number plus one.
  _Alignas(LINE) uint16_t directory[1 << DIRECTORY_BITS];
  uintptr_t block_addresses[MOST_BLOCKS];

  // The rest of the slot holds the blocks, or a small array.
  _Alignas(LINE) char space[];
} Accumulator;

enum {
  SPACE = SLOT_BYTES - sizeof(Accumulator),
  BLOCK_CAPACITY = SPACE / BLOCK < MOST_BLOCKS ? SPACE / BLOCK : MOST_BLOCKS,
};

INLINE bool is_outside(Range range, uintptr_t address) {
  return (address < range.low) | (address > range.high);
}

INLINE void include(Range *range, const void *cell) {
  range->low = __builtin_elementwise_min(range->low, (uintptr_t)cell);
  range->high = __builtin_elementwise_max(range->high, (uintptr_t)cell);
}

// The queue. An atomic waits for its cache line before the next one starts, so
// each is made some updates after a prefetch, and the waits overlap.

// A glance uses it too, as a record of the latest addresses.
INLINE bool has_queue(const Accumulator *self) {
  return self->form == QUEUE || self->form == GLANCE;
}

INLINE void open_queue(Accumulator *self, Form form, ptrdiff_t updates) {
  if (!has_queue(self))
    fill(self->head.queue, sizeof self->head.queue, 0);
  self->form = form;
  self->head.countdown = -updates;
}

INLINE void gather_in_queue(Head *head, void *cell, Total term) {
  __builtin_prefetch(cell, 1);
  Update *entry = &head->queue[(size_t)head->countdown++ % QUEUE_LENGTH];
  void *older_cell = entry->cell;
  Total older_term = entry->term;
  *entry = (Update){cell, term};
  if (older_cell)
    apply(older_cell, older_term);
}

// Does nothing in another form.
__attribute__((noinline)) static void close_queue(Accumulator *self) {
  if (!has_queue(self))
    return;
#pragma clang loop unroll(disable)
  for (size_t entry = 0; entry < QUEUE_LENGTH; entry++)
    if (self->head.queue[entry].cell)
      apply(self->head.queue[entry].cell, self->head.queue[entry].term);
  self->form = PAUSE;
}

// Blocks: each gets a private copy when it is first touched.

// `ration` blocks may be privatised, and one more for each repeat.
INLINE void open_blocks(Accumulator *self, size_t ration) {
  self->form = BLOCKS;
  self->ration = ration;
  self->blocks = self->repeats_in_blocks = 0;
  fill(self->directory, sizeof self->directory, 0);
}

// The entry that has the block, or else the empty one that would.
INLINE uint16_t *find_block(Accumulator *self, uintptr_t block) {
  uint32_t hash = (uint32_t)(block / BLOCK) * GOLDEN_RATIO;
  for (size_t at = hash >> (32 - DIRECTORY_BITS);; at++) {
    uint16_t *entry = &self->directory[at % (1 << DIRECTORY_BITS)];
    if (!*entry || self->block_addresses[*entry - 1] == block)
      return entry;
  }
}

INLINE void gather_in_blocks(Accumulator *self, void *cell, Total term) {
  uintptr_t offset = (uintptr_t)cell % BLOCK, block = (uintptr_t)cell - offset;
  uint16_t *entry = find_block(self, block);
  if (__builtin_expect(!*entry, false)) {
    self->sample.extremes += is_outside(self->seen, (uintptr_t)cell);
    include(&self->seen, (void *)block);
    include(&self->seen, (void *)(block + BLOCK - 1));
    if (self->blocks == BLOCK_CAPACITY ||
        self->blocks >=
            self->ration + self->repeats_in_blocks + self->sample.repeats) {
      self->sample.refusals++;
      apply(cell, term);
      return;
    }
    self->sample.first_touches++;
    fill(self->space + self->blocks * BLOCK, BLOCK, empty_word());
    self->block_addresses[self->blocks] = block;
    *entry = ++self->blocks;
  }
  char *total = self->space + (*entry - 1) * BLOCK + offset;
  self->sample.repeats += load_total(total) != identity();
  store_total(total, join(load_total(total), term));
}

INLINE void close_blocks(Accumulator *self) {
  for (size_t number = 0; number < self->blocks; number++)
    merge(self->space + number * BLOCK, self->block_addresses[number], BLOCK);
  self->blocks = 0;
}

// The array: one private copy of a whole range, which the loop indexes itself.

// `base` starts a line, and `bytes` are whole blocks.
// If there is no memory, nothing changes.
INLINE bool open_array(Accumulator *self, uintptr_t base, size_t bytes) {
  char *array = self->space;
  if (bytes > SPACE && !(array = map_array(self->lease, bytes, &self->mapping)))
    return false;
  close_queue(self);
  close_blocks(self);
  if (array == self->space || identity() != 0)
    fill(array, bytes, empty_word());
  self->form = ARRAY;
  self->head.base = base;
  self->head.bytes = bytes;
  self->head.array = array;
  self->covered = (Range){base, base + bytes - 1};
  return true;
}

INLINE void close_array(Accumulator *self) {
  // Threads that end together would fight for each line if all began at the
  // first. By their leases' numbers, they begin at 0, 1/2, 1/4, 3/4, 1/8...
  size_t parts = __builtin_bitreverse8(self->lease - pool.leases) >> 3;
  Head head = self->head;
  size_t start = __builtin_align_down(head.bytes / 32 * parts, BLOCK);
  merge(head.array + start, head.base + start, head.bytes - start);
  merge(head.array, head.base, start);
  self->head.bytes = 0;
  if (self->mapping.start)
    unmap(self->lease, self->mapping);
  self->mapping.start = NULL;
}

#endif
