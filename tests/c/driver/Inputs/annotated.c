int cell;

int main(void) {
#ifdef __ATOMCC__
#pragma clang atomic no_remote_memory(on)
#endif
  return __atomic_add_fetch(&cell, 1, __ATOMIC_RELAXED) - 1;
}
