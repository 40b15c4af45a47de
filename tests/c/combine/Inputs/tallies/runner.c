// Runs each random loop on stacks of 64 KiB: alone, beside another thread, to a failure, and with
// no memory to be had. Prints a hash of its results. Standard error gets the forms that were seen.

#include "runner.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { WORDS = sizeof *tallies / 8, KIB = 1 << 10, LONG = 90000 };

uint64_t tallies[TALLIES][WORDS];
static uint64_t fresh[3][WORDS], probed[TALLIES][WORDS];
static int wants_probe, was_probed;

// Under a name of its own, since it is not pure.
uint32_t take_probe(uint32_t drawn) __asm__("probe");
uint32_t take_probe(uint32_t drawn) {
  if (wants_probe)
    memcpy(probed, tallies, sizeof probed), was_probed = 1;
  return 0;
}

void before_failing(void) { take_probe(0); }

void observe(struct run *run) {
  for (int tally = 0; tally < TALLIES && run->is_alone; tally++)
    for (int word = 0; word < 64; word++)
      mix(run, tallies[tally][word]);
}

void move(struct run *run, uint32_t drawn) {
  for (int tally = 0; tally < TALLIES; tally++)
    run->moving[tally] = tallies[tally] + drawn % 8;
}

// A form shows in how much was still pending at the probe, of all that the loop changed.
static const char *form(const uint64_t *before, const uint64_t *at_probe, const uint64_t *after) {
  long changed = 0, pending = 0, pending_kib = 0, last_kib = -1;
  for (int word = 0; word < WORDS; word++) {
    changed += after[word] != before[word];
    if (after[word] != at_probe[word])
      pending++, pending_kib += word * 8 / KIB != last_kib, last_kib = word * 8 / KIB;
  }
  // More than an accumulator holds without mapping memory.
  if (pending > 5000 && pending_kib > 300)
    return "mapped-array";
  if (pending > 200)
    return "array";
  if (changed > 4000)
    return pending >= 16 ? "queue" : NULL;
  return pending && changed <= 8 ? "register" : NULL;
}

// The lowest part is a guard, since AArch64 allows no stack of less than 128 KiB.
enum { STACK = 64 * KIB, GUARD = 192 * KIB };
static char *stacks[2];

static pthread_t start(char *stack, void *(*work)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_t thread;
  if (pthread_attr_init(&attributes) || pthread_attr_setstack(&attributes, stack, GUARD + STACK) ||
      pthread_create(&thread, &attributes, work, argument))
    abort();
  return thread;
}

struct job { const struct loop *loop; long trips; struct run run; };

static void *work(void *argument) {
  struct job *job = argument;
  run_and_catch(job->loop, job->trips, &job->run);
  return NULL;
}

enum way { ALONE, CONTENDED, FAILING };
static const char *memory = "ample";

static void check(const struct loop *loop, long trips, enum way way) {
  struct job job = {loop, trips, {.last = draw(trips - 1), .is_alone = way != CONTENDED}};
  job.run.fails_at = way == FAILING ? draw(trips - 2) : 0;
  for (int tally = 0; tally < TALLIES; tally++) {
    memcpy(tallies[tally], fresh[loop->tallies[tally].contents], sizeof *tallies);
    job.run.one[tally] = tallies[tally];
    job.run.other[tally] = job.run.moving[tally] = tallies[tally] + trips % 3;
  }
  struct job rival = job;
  wants_probe = way != CONTENDED && trips > 1000, was_probed = 0;
  pthread_t thread = way == CONTENDED ? start(stacks[1], work, &rival) : 0;
  work(&job);
  if (way == CONTENDED)
    pthread_join(thread, NULL);

  uint64_t hash = job.run.hash + rival.run.hash;
  for (int tally = 0; tally < TALLIES && loop->tallies[tally].description; tally++) {
    for (int word = 0; word < WORDS; word++)
      hash = (hash ^ tallies[tally][word]) * 0x100000001b3 + (hash >> 29);
    const uint64_t *before = fresh[loop->tallies[tally].contents];
    const char *seen = was_probed ? form(before, probed[tally], tallies[tally]) : NULL;
    if (seen) {
      char line[200];
      snprintf(line, sizeof line, "%s %s %s %s\n", seen, memory, way == FAILING ? "failing" : "ending",
               loop->tallies[tally].description);
      fputs(line, stderr);
    }
  }
  printf("loop%ld, %ld trips, way %d, %s memory: %016llx\n", (long)(loop - loops), trips, way, memory,
         (unsigned long long)hash);
}

// The first two loops must earn a mapped array, which takes longer.
static long long_run(const struct loop *loop) { return loop - loops < 2 ? 3 * LONG : LONG; }

static void check_long_runs(void) {
  for (const struct loop *loop = loops; loop < loops + loop_count; loop++)
    check(loop, long_run(loop), ALONE);
}

static void *check_all(void *unused) {
  for (const struct loop *loop = loops; loop < loops + loop_count; loop++) {
    long some = draw(loop - loops);
    check(loop, some % 9, ALONE);
    check(loop, 300 + some % 700, ALONE);
    check(loop, 5000 + some % 9000, ALONE);
    check(loop, 3000 + some % 5000, FAILING);
    check(loop, 20000, CONTENDED);
    check(loop, long_run(loop) + some % 3, (loop - loops) % 2 ? FAILING : ALONE);
  }
  // Every mapping fails from here on.
  for (size_t bytes = (size_t)1 << 46; bytes >= 64 * KIB;)
    if (mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED)
      bytes /= 2;
  memory = "unmappable";
  check_long_runs();
  memory = "no";
  with_no_storage_left(40, check_long_runs);
  return NULL;
}

int main(void) {
  // Whole numbers keep every sum exact, in any order.
  for (int word = 0; word < WORDS; word++) {
    float pair[] = {word % 5 ? word % 7 : -0.0f, word % 3 - 9};
    double one = *pair;
    fresh[INTEGERS][word] = (uint64_t)draw(word) << 32 | draw(~word);
    memcpy(&fresh[FLOATS][word], pair, 8);
    memcpy(&fresh[DOUBLES][word], &one, 8);
  }
  for (int index = 0; index < 2; index++) {
    stacks[index] = mmap(NULL, GUARD + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mprotect(stacks[index] + GUARD, STACK, PROT_READ | PROT_WRITE))
      abort();
  }
  return pthread_join(start(stacks[0], check_all, NULL), NULL);
}
