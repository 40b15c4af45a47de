// Steps of a particle code, with an atomic of each kind for `atomtool explain` to show.

enum { RELAXED = __ATOMIC_RELAXED };

void deposit(float *grid, const int *cell, const float *charge, int n) {
#pragma clang atomic ignore_denormal_mode(off)
  for (int i = 0; i < n; i++)
    __atomic_fetch_add(&grid[cell[i]], charge[i], RELAXED);
}

void tally(unsigned *lost, unsigned *flags, unsigned flag) {
  __atomic_fetch_add(lost, 1, RELAXED);
  __atomic_fetch_or(flags, flag, RELAXED);
}

void add_energy(double *total, double energy) {
  double old = *total, sum;
  do sum = old + energy;
  while (!__atomic_compare_exchange(total, &old, &sum, 1, RELAXED, RELAXED));
}
