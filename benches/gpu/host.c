// Checks and times the kernels on the first NVIDIA GPU. It needs only the
// driver's libcuda, which compiles the PTX.
//
// Usage: host FOLDER, which holds VERSION.sm_NN.ptx.

#include "kernels.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 9, BLOCKS = 256, THREADS = 256 };
enum { CLANG, PLAIN, HINTED, VERSIONS };
static const char *const VERSION_NAMES[] = {"clang", "plain", "hinted"};
static const size_t BYTES = ELEMENTS * sizeof(unsigned);

// The CPU's build of kernels.c.
#define DECLARE(name, ...) Kernel name;
KERNELS(DECLARE)

#define DESCRIBE(name, ...) {#name, name, __VA_ARGS__},
static const struct Check {
  const char *name;
  Kernel *reference;
  unsigned fill;     // The word that its cells start as.
  bool needs_pragma; // It is wrong without.
  bool has_no_loop;  // It takes a thread for each element.
} CHECKS[] = {KERNELS(DESCRIBE)};

// cuda.h gives each function its type, and by a macro its versioned name.
#define QUOTE(name) #name
#define FUNCTION(name) ((__typeof__(&name))find(QUOTE(name)))
#define CALL(name, ...) require(FUNCTION(name)(__VA_ARGS__), #name)

static void *libcuda;

static void *find(const char *name) {
  void *function = dlsym(libcuda, name);
  if (!function) {
    fprintf(stderr, "error: libcuda has no %s\n", name);
    exit(1);
  }
  return function;
}

static void require(CUresult result, const char *what) {
  if (result == CUDA_SUCCESS)
    return;
  const char *why = NULL;
  FUNCTION(cuGetErrorString)(result, &why);
  fprintf(stderr, "error: %s failed with %d: %s\n", what, (int)result,
          why ? why : "unknown error");
  exit(1);
}

static _Noreturn void run_nothing(const char *why) {
  printf("Nothing ran on a GPU: %s.\n", why);
  exit(0);
}

// Returns the newest processor that there is PTX for and that the GPU can run.
static int open_gpu(void) {
  libcuda = dlopen("libcuda.so.1", RTLD_NOW);
  if (!libcuda)
    run_nothing(dlerror());
  CUresult started = FUNCTION(cuInit)(0);
  if (started == CUDA_ERROR_NO_DEVICE || started == CUDA_ERROR_STUB_LIBRARY)
    run_nothing("the driver finds none");
  require(started, "cuInit");

  CUdevice device;
  char name[256];
  int major;
  CALL(cuDeviceGet, &device, 0);
  CALL(cuDeviceGetName, name, sizeof name, device);
  CALL(cuDeviceGetAttribute, &major,
       CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  if (major < 7)
    run_nothing("the kernels need sm_70 or later");
  CUcontext context;
  CALL(cuDevicePrimaryCtxRetain, &context, device);
  CALL(cuCtxSetCurrent, context);
  int sm = major < 9 ? major * 10 : 90;
  printf("%s, with PTX for sm_%d; medians of %d runs\n\n", name, sm, ROUNDS);
  return sm;
}

static CUmodule load(const char *folder, int version, int sm) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s.sm_%d.ptx", folder, VERSION_NAMES[version],
           sm);
  CUmodule module;
  require(FUNCTION(cuModuleLoad)(&module, path), path);
  return module;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

// Microseconds from the launch until the GPU is idle.
static double launch(CUfunction kernel, int blocks, CUdeviceptr cells,
                     CUdeviceptr words) {
  void *arguments[] = {&cells, &words};
  CALL(cuCtxSynchronize);
  double start = now();
  CALL(cuLaunchKernel, kernel, blocks, 1, 1, THREADS, 1, 1, 0, NULL, arguments,
       NULL);
  CALL(cuCtxSynchronize);
  return now() - start;
}

static int ascending(const void *one, const void *other) {
  double a = *(const double *)one, b = *(const double *)other;
  return (a > b) - (a < b);
}

static unsigned words[ELEMENTS], expected[ELEMENTS], found[ELEMENTS];

static bool is_right(const struct Check *check, int version,
                     CUdeviceptr cells) {
  CALL(cuMemcpyDtoH, found, cells, BYTES);
  for (int i = 0; i < ELEMENTS; i++)
    if (found[i] != expected[i]) {
      fprintf(stderr, "error: %s, %s: word %d is %#x, not %#x\n", check->name,
              VERSION_NAMES[version], i, found[i], expected[i]);
      return false;
    }
  return true;
}

// Prints one row, and returns whether every result was right.
static bool run(const struct Check *check, const CUmodule *modules,
                CUdeviceptr cells, CUdeviceptr input) {
  for (int i = 0; i < ELEMENTS; i++)
    expected[i] = check->fill;
  check->reference(expected, words);

  int blocks = check->has_no_loop ? ELEMENTS / THREADS : BLOCKS;
  bool right = true;
  double times[VERSIONS][ROUNDS];
  // The versions run by turns. Round -1 warms up, and is the one checked.
  for (int round = -1; round < ROUNDS; round++)
    for (int version = 0; version < VERSIONS; version++) {
      CUfunction kernel;
      CALL(cuModuleGetFunction, &kernel, modules[version], check->name);
      CALL(cuMemsetD32, cells, check->fill, ELEMENTS);
      double time = launch(kernel, blocks, cells, input);
      if (round >= 0)
        times[version][round] = time;
      else if (version == HINTED || !check->needs_pragma)
        right &= is_right(check, version, cells);
    }

  printf("| %-17s |", check->name);
  for (int version = 0; version < VERSIONS; version++) {
    qsort(times[version], ROUNDS, sizeof(double), ascending);
    printf(" %10.0f us |", times[version][ROUNDS / 2]);
  }
  printf(" %7.2fx | %-6s |\n",
         times[CLANG][ROUNDS / 2] / times[HINTED][ROUNDS / 2],
         right ? "right" : "WRONG");
  fflush(stdout);
  return right;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s FOLDER\n", argv[0]);
    return 2;
  }
  int sm = open_gpu();
  CUmodule modules[VERSIONS];
  for (int version = 0; version < VERSIONS; version++)
    modules[version] = load(argv[1], version, sm);

  unsigned long long state = 1;
  for (int i = 0; i < ELEMENTS; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    words[i] = state >> 32;
  }
  CUdeviceptr cells, input;
  CALL(cuMemAlloc, &cells, BYTES);
  CALL(cuMemAlloc, &input, BYTES);
  CALL(cuMemcpyHtoD, input, words, BYTES);

  puts("| Kernel            |      clang-22 |  atomcc plain | atomcc hinted |"
       " Speed-up | Values |\n"
       "| ----------------- | ------------- | ------------- | ------------- |"
       " -------- | ------ |");
  bool right = true;
  for (size_t i = 0; i < sizeof CHECKS / sizeof *CHECKS; i++)
    right &= run(&CHECKS[i], modules, cells, input);
  return !right;
}
