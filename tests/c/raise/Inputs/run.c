// Prints what each loop makes of awkward values, and then of four threads' updates.

#include "loops.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>

#define NAMED(name) {#name, name}
static const struct Loop {
  const char *name;
  T (*run)(T *, T);
} loops[] = {
    NAMED(add_operator),   NAMED(subtract_operator),    NAMED(add_double_constant),
    NAMED(add_product),    NAMED(add_generic),          NAMED(add_c11),
    NAMED(add_rotated),    NAMED(add_sync_value),       NAMED(subtract_sync_reload),
    NAMED(add_with_return), NAMED(minimum),             NAMED(maximum),
    NAMED(maximum_or_nan),
};
static const T values[] = {0, -0.0, 1.5, -3, 0.1, 1e-40, 4e-320, 1e30, INFINITY, -INFINITY, NAN};

enum { THREADS = 4, UPDATES = 20000 };
static T cell;

static void *update(void *loop) {
  for (int i = 0; i < UPDATES; i++)
    ((const struct Loop *)loop)->run(&cell, i % 16);
  return 0;
}

// C leaves a NaN's sign open, and which of two zeros fmin and fmax give.
static void print(T number, int either_zero) {
  printf(" %a", isnan(number) || (either_zero && number == 0) ? fabs(number) : number);
}

#define EACH(it, array) for (__auto_type it = array; it < array + sizeof array / sizeof *array; it++)

int main(void) {
  EACH(loop, loops) {
    EACH(old, values) EACH(operand, values) {
      int either_zero = loop->run == minimum || loop->run == maximum;
      cell = *old;
      printf("%s %a %a:", loop->name, *old, *operand);
      print(loop->run(&cell, *operand), either_zero);
      print(cell, either_zero);
      puts("");
    }
    pthread_t threads[THREADS];
    cell = 7;
    EACH(thread, threads) pthread_create(thread, 0, update, (void *)loop);
    EACH(thread, threads) pthread_join(*thread, 0);
    printf("%s by threads: %.1f\n", loop->name, cell);
  }
}
