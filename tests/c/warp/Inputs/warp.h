// A warp on the CPU: a coroutine for each lane, and C for each NVPTX intrinsic.
//
// Lanes run in random order, and meet only where the code makes them. One that
// waits for a lane which has exited, or has gone another way, fails an
// assertion.

#include <assert.h>
#include <stdbool.h>
#include <stdlib.h>
#include <ucontext.h>

enum { LANES = 32 };

static struct {
  ucontext_t context;
  enum { READY, CONVERGING, MEETING, EXITED } state;
  // Where it waits, for which lanes, and what it shows them.
  void *place;
  unsigned mask;
  long shown, seen[LANES];
  char stack[1 << 16];
} lanes[LANES];

static ucontext_t scheduler;
static unsigned lane, atomics;

static void wait_as(int state) {
  lanes[lane].state = state;
  swapcontext(&lanes[lane].context, &scheduler);
}

static unsigned lanes_in(int state, void *place) {
  unsigned found = 0;
  for (int i = 0; i < LANES; i++)
    if (lanes[i].state == state && (!place || lanes[i].place == place))
      found |= 1u << i;
  return found;
}

static unsigned any_of(unsigned mask) {
  for (;;) {
    unsigned one = rand() % LANES;
    if (mask >> one & 1)
      return one;
  }
}

// Waits until all lanes of the mask are here, and gives what each has shown.
static const long *meet(void *place, unsigned mask, long own) {
  assert(mask >> lane & 1);
  lanes[lane].place = place, lanes[lane].mask = mask, lanes[lane].shown = own;
  lanes[lane].state = MEETING;
  if (!(mask & ~lanes_in(MEETING, place)))
    for (int i = 0; i < LANES; i++)
      if (mask >> i & 1) {
        assert(lanes[i].mask == mask);
        lanes[i].state = READY;
        for (int other = 0; other < LANES; other++)
          lanes[i].seen[other] = lanes[other].shown;
      }
  wait_as(lanes[lane].state);
  return lanes[lane].seen;
}

static unsigned showing(void *place, unsigned mask, long own, long wanted) {
  const long *all = meet(place, mask, own);
  unsigned found = 0;
  for (int i = 0; i < LANES; i++)
    found |= (unsigned)(all[i] == wanted) << i;
  return found & mask;
}

#define HERE __builtin_return_address(0)
#define INTRINSIC(type, name, symbol, ...)                                     \
  type name(__VA_ARGS__) __asm__(symbol);                                      \
  type name(__VA_ARGS__)

INTRINSIC(unsigned, thread, "read.ptx.sreg.tid.x", void) { return lane; }
INTRINSIC(unsigned, laneid, "read.ptx.sreg.laneid", void) { return lane; }
INTRINSIC(unsigned, below, "read.ptx.sreg.lanemask.lt", void) {
  return (1u << lane) - 1;
}
INTRINSIC(unsigned, above, "read.ptx.sreg.lanemask.gt", void) {
  return ~1u << lane;
}

INTRINSIC(unsigned, activemask, "activemask", void) {
  lanes[lane].place = HERE;
  wait_as(CONVERGING);
  return lanes[lane].mask;
}

INTRINSIC(void, sync_warp, "bar.warp.sync", unsigned mask) {
  meet(HERE, mask, 0);
}

INTRINSIC(unsigned, match, "match.any.sync.i64", unsigned mask, long own) {
  return showing(HERE, mask, own, own);
}

INTRINSIC(bool, any, "vote.any.sync", unsigned mask, unsigned own) {
  return showing(HERE, mask, own & 1, 1);
}

INTRINSIC(int, shuffle, "shfl.sync.idx.i32", unsigned mask, int own,
          unsigned from, int last) {
  assert(last == LANES - 1 && from < LANES && mask >> from & 1);
  return meet(HERE, mask, own)[from];
}

// Comes before each atomic, and lets the other lanes run ahead if they can.
void count_atomic(void) {
  atomics++;
  wait_as(READY);
}

// Runs the kernel in the lanes of `launched`, and gives its number of atomics.
// Lanes at one place go on together, or if `splits` in random groups, which
// independent thread scheduling allows.
static unsigned run_warp(void (*kernel)(void), unsigned launched, bool splits) {
  atomics = 0;
  for (int i = 0; i < LANES; i++) {
    lanes[i].state = launched >> i & 1 ? READY : EXITED;
    getcontext(&lanes[i].context);
    lanes[i].context.uc_link = &scheduler;
    lanes[i].context.uc_stack.ss_sp = lanes[i].stack;
    lanes[i].context.uc_stack.ss_size = sizeof lanes[i].stack;
    makecontext(&lanes[i].context, kernel, 0);
  }
  while (~lanes_in(EXITED, NULL)) {
    if (lanes_in(READY, NULL)) {
      lane = any_of(lanes_in(READY, NULL));
      lanes[lane].state = EXITED;
      swapcontext(&scheduler, &lanes[lane].context);
      continue;
    }
    assert(lanes_in(CONVERGING, NULL) && "the warp hangs");
    unsigned first = any_of(lanes_in(CONVERGING, NULL));
    unsigned group = lanes_in(CONVERGING, lanes[first].place);
    if (splits)
      group &= (rand() ^ (unsigned)rand() << 1) | 1u << first;
    for (int i = 0; i < LANES; i++)
      if (group >> i & 1)
        lanes[i].state = READY, lanes[i].mask = group;
  }
  return atomics;
}
