namespace library {
inline void add(float *p) { __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); }
} // namespace library

void first(float *p) { library::add(p); }
void second(float *p) { library::add(p); }

template <int N> void scaled(float *p) { __atomic_fetch_add(p, N, __ATOMIC_RELAXED); }
template void scaled<2>(float *);
template void scaled<3>(float *);

void overloaded(double *p) { __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); }

#ifdef GROWN
void overloaded(double *p, double v) { __atomic_fetch_add(p, v, __ATOMIC_RELAXED); }
#endif
#ifdef __NVPTX__
void staged(float [[clang::address_space(3)]] *p) { __atomic_fetch_add(p, 1, __ATOMIC_RELAXED); }
#endif
