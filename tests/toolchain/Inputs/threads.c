// Two threads update cells through each kind of lowering. With an argument,
// the program has the fault that it names.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static int count, greatest, racy, races;
static unsigned char *bytes;

static void *work(void *unused) {
  for (int i = 0; i < 1000; i++) {
#pragma clang atomic lowering(cas)
    __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&bytes[4], 1, __ATOMIC_RELAXED);
  }
  for (int i = 0; i < 1000; i++) {
#pragma clang atomic skip_unchanged(on)
    __atomic_fetch_max(&greatest, i, __ATOMIC_RELAXED);
  }
  if (races) {
    // This keeps the two writes apart in time, but orders nothing.
    static int arrived, left;
    int turn = __atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(&left, __ATOMIC_RELAXED) != turn)
      ;
    racy++;
    __atomic_store_n(&left, 1, __ATOMIC_RELAXED);
  }
  return unused;
}

int main(int argc, char **argv) {
  const char *fault = argc > 1 ? argv[1] : "";
  races = !strcmp(fault, "race");
  bytes = calloc(strcmp(fault, "overflow") ? 5 : 4, 1);
  pthread_t other;
  pthread_create(&other, 0, work, 0);
  work(0);
  pthread_join(other, 0);
  return count != 2000 || greatest != 999 || bytes[4] != 2000 % 256 || racy > 2;
}
