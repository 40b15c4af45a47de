// Runs each kernel of a lowered module, and holds what it does against the
// reference. Usage: runner values|interference|threads ROUNDS

#include "reference.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void Update(void *cell, const void *operand, void *old);

// As kernels.rs lays it out. `swap` exchanges a cell of the same size and
// alignment.
typedef struct {
  const char *name, *operation, *element;
  Update *update, *swap;
  int lanes, alignment, returns_old, skips, shared;
  // What it was promised.
  int no_nans, packed;
} Kernel;

extern const Kernel kernels[];
extern const int kernel_count;

typedef struct {
  unsigned char bytes[32];
} Value;

// The cells lie in an arena that ends where readable memory does.
enum { ARENA = 64, SECONDS = 30 };
static unsigned char *page, *arena;
static long page_size;

static const Kernel *kernel;
static const Element *type;
static int operation, size, rounds;

static Bits lane(const Value *value, int index) {
  Bits bits = 0;
  memcpy(&bits, value->bytes + index * type->bits / 8, type->bits / 8);
  return bits;
}

static void set_lane(Value *value, int index, Bits bits) {
  memcpy(value->bytes + index * type->bits / 8, &bits, type->bits / 8);
}

static Value draw(Bits (*scalar)(const Element *, uint64_t *), uint64_t *seed) {
  Value value = {0};
  for (int i = 0; i < kernel->lanes; i++)
    set_lane(&value, i, scalar(type, seed));
  return value;
}

static Value value_at(const unsigned char *cell) {
  Value value = {0};
  memcpy(value.bytes, cell, size);
  return value;
}

static bool same(const Value *a, const Value *b) { return !memcmp(a, b, size); }

static bool may_leave(const Value *cell, const Value *operand,
                      const Value *left) {
  for (int i = 0; i < kernel->lanes; i++)
    if (!allows(reference(operation, type, lane(cell, i), lane(operand, i)),
                type, lane(left, i)))
      return false;
  return true;
}

static void show(const char *label, const Value *value) {
  fprintf(stderr, "  %-8s 0x", label);
  for (int i = size; i--;)
    fprintf(stderr, "%02x", value->bytes[i]);
  fputc('\n', stderr);
}

static void fail(const char *why) {
  fprintf(stderr, "%s: %s\n", kernel->name, why);
  _exit(1);
}

static void on_signal(int number) {
  fail(number == SIGALRM  ? "it does not end"
       : number == SIGILL ? "the processor lacks an instruction"
                          : "it touches memory that it may not");
}

// The arena's places for a cell, from the last.
static unsigned char *place(unsigned index) {
  int places = (ARENA / 2 - 1) / kernel->alignment + 1;
  int last = (ARENA - size) / kernel->alignment * kernel->alignment;
  return arena + last - index % places * kernel->alignment;
}

// Stands in for another thread: at its `countdown`th call, it rewrites the
// arena.
static int countdown;
static unsigned char intrusion[ARENA];

void before_atomic_write(void) {
  if (countdown && !--countdown)
    memcpy(arena, intrusion, ARENA);
}

static void fill(unsigned char *to, uint64_t *seed) {
  for (int i = 0; i < ARENA; i += 8)
    memcpy(to + i, &(uint64_t){next_random(seed)}, 8);
  // A packed add's neighbour is a number, and often one at an edge.
  for (int i = 0; kernel->packed && size == 2 && i < ARENA; i += size) {
    Bits bits;
    do
      bits = random_value(type, seed);
    while (is_nan(type, bits));
    memcpy(to + i, &bits, size);
  }
}

static bool breaks_promise(const Value *value) {
  return kernel->no_nans && value && is_nan(type, lane(value, 0));
}

// A packed vector is atomic for each element only.
static bool is_one_update(void) {
  return !kernel->packed || kernel->lanes == 1;
}

// One update. With `intruder`, the cell becomes that just before the update's
// `when`th write.
static void check(Value before, Value operand, const Value *intruder, int when,
                  uint64_t *seed) {
  if (breaks_promise(&before) || breaks_promise(&operand) ||
      breaks_promise(intruder))
    return;
  unsigned char *cell = place(next_random(seed)), expected[ARENA];
  fill(expected, seed);
  memcpy(expected + (cell - arena), &before, size);
  memcpy(arena, expected, ARENA);
  if (intruder) {
    fill(intrusion, seed);
    memcpy(intrusion + (cell - arena), intruder, size);
    countdown = when;
  }
  Value old = {0};
  kernel->update(cell, &operand, &old);
  if (intruder && !countdown) {
    memcpy(expected, intrusion, ARENA);
    before = *intruder;
  }
  countdown = 0;

  Value after = value_at(cell);
  memcpy(expected + (cell - arena), &after, size);
  const char *why =
      !may_leave(&before, &operand, &after)         ? "wrong value in memory"
      : kernel->returns_old && !same(&old, &before) ? "wrong old value"
      : memcmp(expected, arena, ARENA) ? "neighbouring bytes changed"
                                       : NULL;
  if (why) {
    show("cell", &before), show("operand", &operand), show("left", &after),
        show("old", &old);
    fail(why);
  }
}

// An update that changes nothing must work on memory that cannot be written.
static void check_skipping(uint64_t *seed) {
  for (int round = 0; round < 8; round++) {
    Value operand = draw(tame_value, seed), old;
    unsigned char *cell = place(round);
    memcpy(cell, draw(tame_value, seed).bytes, size);
    kernel->update(cell, &operand, &old);
    mprotect(page, page_size, PROT_READ);
    kernel->update(cell, &operand, &old);
    mprotect(page, page_size, PROT_READ | PROT_WRITE);
  }
}

static void check_values(uint64_t seed) {
  for (int pair = 0; pair < EDGES * EDGES; pair++) {
    Value before = draw(random_value, &seed),
          operand = draw(random_value, &seed);
    set_lane(&before, pair % kernel->lanes, edge_value(type, pair / EDGES));
    set_lane(&operand, pair % kernel->lanes, edge_value(type, pair % EDGES));
    check(before, operand, NULL, 0, &seed);
  }
  for (int round = 0; round < rounds; round++) {
    Value before = draw(random_value, &seed);
    check(before, draw(random_value, &seed), NULL, 0, &seed);
  }
  if (kernel->skips)
    check_skipping(&seed);
}

static void check_interference(uint64_t seed) {
  for (int round = 0; is_one_update() && round < rounds; round++) {
    Value before = draw(random_value, &seed),
          operand = draw(random_value, &seed);
    // Every fourth time only the neighbours change.
    Value intruder = round % 4 ? draw(random_value, &seed) : before;
    check(before, operand, &intruder, 1 + round % 3 / 2, &seed);
  }
}

// If no update is lost, each value that goes into the cell comes out of it
// once. So a thread adds a hash of what it leaves and subtracts one of what it
// finds. It also counts in the byte beside the cell, and now and then swaps in
// a new value, lest a maximum settle.
typedef struct {
  uint64_t seed, balance;
  unsigned char *cell;
  volatile unsigned char *neighbour;
} Contender;

static int arrived;

static uint64_t hash(const Value *value) {
  uint64_t seed = 0;
  for (int i = 0; i < kernel->lanes; i++) {
    Bits bits = is_nan(type, lane(value, i)) ? 0 : lane(value, i);
    seed = next_random(&seed) + (uint64_t)bits + (uint64_t)(bits >> 64) * 3;
  }
  return next_random(&seed);
}

static void *contend(void *argument) {
  enum { BATCH = 256 };
  Contender *self = argument;
  Value operands[BATCH], olds[BATCH];
  for (int i = 0; i < BATCH; i++)
    operands[i] = draw(tame_value, &self->seed);
  if (type->fraction && !kernel->no_nans && !kernel->packed)
    set_lane(&operands[0], 0, edge_value(type, EDGES - 1));
  __atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED);
  for (int spin = 0;
       spin < 200000 && __atomic_load_n(&arrived, __ATOMIC_RELAXED) < 2; spin++)
    continue;

  for (int round = 0; round < rounds; round += BATCH) {
    for (int i = 0; i < BATCH; i++) {
      *self->neighbour = i;
      (i % 8 ? kernel->update : kernel->swap)(self->cell, &operands[i],
                                              &olds[i]);
      if (*self->neighbour != i)
        fail("a neighbour's update was lost");
    }
    for (int i = 0; i < BATCH; i++) {
      Value left = operands[i];
      for (int j = 0; i % 8 && j < kernel->lanes; j++)
        set_lane(
            &left, j,
            reference(operation, type, lane(&olds[i], j), lane(&left, j)).bits);
      self->balance += hash(&left) - hash(&olds[i]);
    }
  }
  return NULL;
}

static void check_threads(uint64_t seed) {
  if (!kernel->returns_old || !kernel->shared || !is_one_update())
    return;
  unsigned char *cell = place(next_random(&seed)) - ARENA;
  Value first = draw(tame_value, &seed);
  memcpy(cell, &first, size);
  Contender one = {seed + 1, 0, cell, cell - 1},
            other = {seed + 2, 0, cell, cell + size};
  // Under packed, each thread has one half of a word.
  if (kernel->packed) {
    other.cell = (unsigned char *)((uintptr_t)cell ^ 2);
    memcpy(other.cell, &first, size);
    one.neighbour -= 4, other.neighbour += 4;
  }
  pthread_t thread;
  arrived = 0;
  if (pthread_create(&thread, NULL, contend, &other))
    fail("no thread can be started");
  contend(&one);
  pthread_join(thread, NULL);
  Value last = value_at(cell);
  if (kernel->packed) {
    Value beside = value_at(other.cell);
    other.balance += hash(&first) - hash(&beside);
  }
  if (hash(&first) + one.balance + other.balance != hash(&last))
    fail("an update was lost");
}

int main(int count, char **arguments) {
  if (count != 3)
    return 2;
  void (*run)(uint64_t) = !strcmp(arguments[1], "values") ? check_values
                          : !strcmp(arguments[1], "threads")
                              ? check_threads
                              : check_interference;
  rounds = atoi(arguments[2]);
  page_size = sysconf(_SC_PAGESIZE);
  page = mmap(NULL, 2 * page_size, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED || mprotect(page + page_size, page_size, PROT_NONE))
    return 2;
  arena = page + page_size - ARENA;
  signal(SIGSEGV, on_signal), signal(SIGBUS, on_signal);
  signal(SIGILL, on_signal), signal(SIGALRM, on_signal);

  for (int i = 0; i < kernel_count; i++) {
    kernel = &kernels[i];
    type = element_named(kernel->element);
    operation = operation_named(kernel->operation);
    size = type->bits / 8 * kernel->lanes;
    alarm(SECONDS + rounds / 100000);
    run(i);
  }
  printf("%d\n", kernel_count);
}
