// Says whether `update` ends on a cell of signalling bf16 NaNs.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void update(void *cell);

// Each round of a loop rounds a float to bf16, which makes a NaN quiet. With no
// other thread at the cell, one round is enough.
__bf16 __truncsfbf2(float value) {
  static int calls;
  if (++calls == 1000) {
    puts("endless");
    exit(0);
  }
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  union {
    uint16_t bits;
    __bf16 value;
  } result = {bits >> 16 | (value != value) << 6};
  return result.value;
}

int main(void) {
  _Alignas(4) uint16_t cell[] = {0x7f81, 0x7f81};
  update(cell);
  puts("ends");
}
