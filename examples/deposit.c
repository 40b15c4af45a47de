// Adds a particle's charge to a cell of a grid that many threads share.

void deposit(float *grid, int cell, float charge) {
  __atomic_fetch_add(&grid[cell], charge, __ATOMIC_RELAXED);
}

void deposit_fast(float *grid, int cell, float charge) {
#pragma clang atomic ignore_denormal_mode(on)
  __atomic_fetch_add(&grid[cell], charge, __ATOMIC_RELAXED);
}
