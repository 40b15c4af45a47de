// Clang has generated an external function before the first pragma is seen, so it gets a warning.

// RUN: %atomcc -O2 %s -o %t -Xclang -verify && not %t early && %t
// RUN: %atomcc -O2 %s -o %t -Werror=ignored-pragmas -fatomic-lower=all && %t early

void early(_Atomic int *cell, double by) {
  *cell += by; // expected-warning {{'reach(calls)' cannot repair this atomic}}
}

static void deferred(_Atomic int *cell, double by) { *cell += by; }

int main(int count, char **arguments) {
#pragma clang atomic backoff(on) reach(calls)
  _Atomic int cell = 10;
  count > 1 ? early(&cell, -2.5) : deferred(&cell, -2.5);
  return cell != 7;
}
