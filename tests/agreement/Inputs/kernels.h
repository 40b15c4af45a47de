// A kernel for each operation, type and memory space. One that does not exist for a type is empty.

#define OPERATION(name, ...)                                                                       \
  struct name {                                                                                    \
    template <class T> static __device__ void run(T *cell, T value, T *old) {                      \
      if constexpr (requires { *old = __VA_ARGS__; })                                              \
        *old = __VA_ARGS__;                                                                        \
      else if constexpr (requires { __VA_ARGS__; })                                                \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
  };

template <class Operation, class T> __global__ void on_global(T *cells, T *values) {
  Operation::run(&cells[threadIdx.x], values[threadIdx.x], &values[threadIdx.x]);
}

template <class Operation, class T> __global__ void on_shared(int *at, T *values) {
  __shared__ T cells[64];
  Operation::run(&cells[at[threadIdx.x]], values[threadIdx.x], &values[threadIdx.x]);
  __syncthreads();
  values[64 + threadIdx.x] = cells[threadIdx.x];
}

template <class... Operation> struct kernels {
  template <class T> static void each(const void **&to) {
    ((*to++ = (const void *)on_global<Operation, T>, *to++ = (const void *)on_shared<Operation, T>), ...);
  }
  template <class... T> static void of(const void **&to) { (each<T>(to), ...); }
};
