// What the random loops are written with. They are C or C++, and either fails by unwinding.

#include "runner.h"

#define PRAGMA(words) _Pragma(#words)
#define OPTIONS(words) PRAGMA(clang atomic words)
#define RELAXED __ATOMIC_RELAXED
#define OPAQUE __attribute__((weak, noinline))
#ifndef MORE
#define MORE
#endif

int stop, elsewhere;
OPAQUE uint32_t scramble(uint32_t x) { return x * 2654435761u >> 3; }
OPAQUE void escape(long *variable) {}

#ifdef __cplusplus

#include "library.h"

OPAQUE void fail(struct run *run) { before_failing(); throw 1; }
OPAQUE void stumble(uint32_t x) { if (x % 1499 == 0) throw 'x'; }

void run_and_catch(const struct loop *loop, long trips, struct run *run) {
  try { loop->run(trips, run); } catch (int) { mix(run, 1); }
}

#else

// This unwinds as a thread's cancellation does.
#include <setjmp.h>
#include <unwind.h>

static _Thread_local jmp_buf caught;
static _Thread_local int is_failing;

static _Unwind_Reason_Code go_on(int version, _Unwind_Action actions, _Unwind_Exception_Class class,
                                 struct _Unwind_Exception *exception,
                                 struct _Unwind_Context *context, void *argument) {
  return _URC_NO_REASON;
}

OPAQUE void fail(struct run *run) {
  static _Thread_local struct _Unwind_Exception exception;
  before_failing();
#ifdef SKIP_UNWINDING
  longjmp(caught, 1);
#endif
  is_failing = 1;
  _Unwind_ForcedUnwind(&exception, go_on, 0);
  __builtin_trap();
}

static void stop_unwinding(int *unused) { if (is_failing) longjmp(caught, 1); }

OPAQUE void run_to_failure(const struct loop *loop, long trips, struct run *run) {
  __attribute__((cleanup(stop_unwinding))) int frame;
  loop->run(trips, run);
}

void run_and_catch(const struct loop *loop, long trips, struct run *run) {
  is_failing = 0;
  if (setjmp(caught)) mix(run, 1);
  else run_to_failure(loop, trips, run);
}

#endif

OPAQUE void fail_at(struct run *run, uint32_t drawn) { if (drawn == run->fails_at) fail(run); }

// Each level holds an accumulator's storage while the next one runs.
static void (*volatile descend)(int, void (*)(void)) = with_no_storage_left;
void with_no_storage_left(int depth, void (*then)(void)) {
  OPTIONS(combine(reduction))
  static long held[64][16];
  for (long i = 0; i < 2000; i++) {
    __atomic_fetch_add(&held[depth][draw(i) % 16], 1, RELAXED);
    if (draw(i) == draw(1990))
      depth ? descend(depth - 1, then) : then();
  }
}
