// What the random loops and their runner share.

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A tally is a region of memory that one kind of update goes to.
enum { TALLIES = 3, TALLY_BYTES = 512 << 10, SLACK = 64 };
extern uint64_t tallies[TALLIES][(TALLY_BYTES + SLACK) / 8];

// One thread's run of one loop. Each of its pointers is in the tally of the same number.
struct run {
  void *one[TALLIES], *other[TALLIES], *moving[TALLIES];
  // The loop fails when it draws this number, and calls `probe` when it draws that.
  uint32_t fails_at, last;
  // No other thread runs, so what the loop sees of the tallies is the same each time.
  int is_alone;
  uint64_t hash;
};

enum contents { INTEGERS, FLOATS, DOUBLES };

struct loop {
  void (*run)(long trips, struct run *);
  struct { enum contents contents; const char *description; } tallies[TALLIES];
};
extern const struct loop loops[];
extern const int loop_count;

// These two are beside the loops, and in their language.
void run_and_catch(const struct loop *, long trips, struct run *);
void with_no_storage_left(int depth, void (*then)(void));

// Returns 0, and notes what memory holds. It claims to be pure, so nothing is applied before it.
__attribute__((pure, nothrow)) uint32_t probe(uint32_t drawn);
void observe(struct run *);
void move(struct run *, uint32_t drawn);
void before_failing(void);

static inline uint32_t draw(uint64_t step) {
  step = (step + 1) * 0x9e3779b97f4a7c15;
  return (step ^ step >> 29) * 0xbf58476d1ce4e5b9 >> 32;
}

static inline void mix(struct run *run, uint64_t value) {
  run->hash = (run->hash ^ value) * 0x100000001b3 + (run->hash >> 29);
}

#ifdef __cplusplus
}
#endif
