// Where an accumulator's memory comes from: a slot, and for a large array a
// mapping. Nothing here waits, and any request may fail.
//
// The build defines one of these:
//   SYSTEM_CALLS  a pool of slots, then mapped slots, and mapped arrays
//   LARGE_POOL    the pool alone
//   SMALL_POOL    one small slot, for a machine with no operating system

#ifndef ATOMCC_STORAGE_H
#define ATOMCC_STORAGE_H

#include "cell.h"

enum { KIB = 1 << 10, MIB = 1 << 20 };

// Its multiples spread a run of numbers evenly, at any stride.
#define GOLDEN_RATIO 0x9e3779b9

#if defined SYSTEM_CALLS
#include "system.h"
enum { SLOT_BYTES = 256 * KIB, POOLED = 32, LEASES = 1024 };
#elif defined LARGE_POOL
enum { SLOT_BYTES = 256 * KIB, POOLED = 32, LEASES = POOLED };
#elif defined SMALL_POOL
enum { SLOT_BYTES = 18 * KIB, POOLED = 1, LEASES = POOLED };
#endif

// The right to one slot. Other threads read it, so all its accesses are atomic.
typedef struct {
  _Alignas(LINE) uint32_t is_taken;
  // What the holder has mapped, for the bound on each thread.
  uint32_t thread, mapped_bytes;
} Lease;

// Shared by every kind of update in a program or a shared library.
struct {
  _Alignas(LINE) char slots[POOLED][SLOT_BYTES];
  Lease leases[LEASES];
} pool;

#define READ(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define WRITE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

// Zeroed memory. `start` is null if there is none.
typedef struct {
  char *start;
  size_t bytes;
} Mapping;

#ifdef SYSTEM_CALLS

enum { MOST_FOR_A_THREAD = 128 * MIB, HUGE_PAGE = 2 * MIB };

__attribute__((noinline)) static char *map(Lease *lease, size_t bytes) {
  uint32_t thread = thread_id(), before = READ(lease->mapped_bytes);
  // Counted first, so that a signal handler that maps sees it.
  WRITE(lease->thread, thread);
  WRITE(lease->mapped_bytes, before + bytes);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  size_t held = 0;
  for (Lease *other = pool.leases; other < pool.leases + LEASES; other++)
    if (READ(other->thread) == thread)
      held += READ(other->mapped_bytes);
  char *start = held <= MOST_FOR_A_THREAD ? map_pages(bytes) : NULL;
  if (!start)
    WRITE(lease->mapped_bytes, before);
  return start;
}

INLINE void unmap(Lease *lease, Mapping mapping) {
  unmap_pages(mapping.start, mapping.bytes);
  WRITE(lease->mapped_bytes, READ(lease->mapped_bytes) - mapping.bytes);
}

// Faulting small pages in takes ten times as long as huge ones, and about as
// long as an atomic for each of their cells.
INLINE char *map_array(Lease *lease, size_t bytes, Mapping *mapping) {
  bytes = __builtin_align_up(bytes, HUGE_PAGE);
  *mapping = (Mapping){map(lease, bytes + HUGE_PAGE), bytes + HUGE_PAGE};
  if (!mapping->start)
    return NULL;
  char *array = __builtin_align_up(mapping->start, HUGE_PAGE);
  ask_for_huge_pages(array, bytes);
  return array;
}

#else

INLINE char *map(Lease *, size_t) { return NULL; }
INLINE void unmap(Lease *, Mapping) {}
INLINE char *map_array(Lease *, size_t, Mapping *) { return NULL; }

#endif

// A slot that another core had last costs a short loop more than all the rest.
// So each thread starts its search at one of its own, by where its stack is.
INLINE size_t usual_slot(void) {
  char local;
  uint32_t hash = (uint32_t)((uintptr_t)&local / MIB) * GOLDEN_RATIO;
  return (hash >> 27) % POOLED;
}

// A free lease, or null. One beyond the pool's slots needs a mapping.
INLINE Lease *take_lease(bool may_map) {
  size_t count = may_map ? LEASES : POOLED, first = usual_slot();
  for (size_t tried = 0; tried < count; tried++) {
    Lease *lease = &pool.leases[tried ^ first];
    if (!READ(lease->is_taken) &&
        !__atomic_exchange_n(&lease->is_taken, 1, __ATOMIC_ACQUIRE))
      return lease;
  }
  return NULL;
}

INLINE void end_lease(Lease *lease) {
  __atomic_store_n(&lease->is_taken, 0, __ATOMIC_RELEASE);
}

// SLOT_BYTES of memory that may hold anything, or null.
INLINE void *take_slot(Lease **lease, bool may_map) {
  if (!(*lease = take_lease(may_map)))
    return NULL;
  size_t index = *lease - pool.leases;
  char *slot = index < POOLED ? pool.slots[index] : map(*lease, SLOT_BYTES);
  if (!slot)
    end_lease(*lease);
  return slot;
}

INLINE void release_slot(Lease *lease, void *slot) {
  if (lease - pool.leases >= POOLED)
    unmap(lease, (Mapping){slot, SLOT_BYTES});
  end_lease(lease);
}

#endif
