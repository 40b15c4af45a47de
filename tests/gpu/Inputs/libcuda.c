// A stand-in for the driver, which runs the CPU's build of each kernel. It has
// the types of cuda.h, and refuses the misuse that the driver would. FAULT in
// the environment names something for it to get wrong.

#include "kernels.h"

#include <cuda.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition, error)                                              \
  if (!(condition))                                                            \
  return CUDA_ERROR_##error

// Device addresses are not the host's, so that mixing the two up crashes.
static const CUdeviceptr DEVICE = 1ull << 62;
static bool started;
static int the_context;
static CUcontext current;

static bool has_fault(const char *name) {
  return getenv("FAULT") && !strcmp(getenv("FAULT"), name);
}

static void *memory(CUdeviceptr address) { return (void *)(address - DEVICE); }

CUresult cuGetErrorString(CUresult error, const char **text) {
  *text = error == CUDA_ERROR_LAUNCH_FAILED ? "launch failure" : NULL;
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuInit(unsigned flags) {
  REQUIRE(!flags, INVALID_VALUE);
  REQUIRE(!has_fault("no-device"), NO_DEVICE);
  started = true;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  REQUIRE(started, NOT_INITIALIZED);
  REQUIRE(ordinal == 0, INVALID_DEVICE);
  *device = 0;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
  REQUIRE(device == 0, INVALID_DEVICE);
  snprintf(name, length, "Mock GPU");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice) {
  REQUIRE(which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, INVALID_VALUE);
  *value = has_fault("old") ? 6 : 12;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice) {
  *context = (CUcontext)&the_context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  REQUIRE(context == (CUcontext)&the_context, INVALID_CONTEXT);
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
  REQUIRE(current, INVALID_CONTEXT);
  return CUDA_SUCCESS;
}

// A module is its text.
CUresult cuModuleLoad(CUmodule *module, const char *path) {
  REQUIRE(current, INVALID_CONTEXT);
  FILE *file = fopen(path, "r");
  REQUIRE(file, FILE_NOT_FOUND);
  char *text = NULL;
  REQUIRE(getdelim(&text, &(size_t){0}, 0, file) > 0, INVALID_PTX);
  fclose(file);
  *module = (CUmodule)text;
  return CUDA_SUCCESS;
}

#define DECLARE(name, ...) Kernel name;
KERNELS(DECLARE)

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
                             const char *wanted) {
#define FIND(name, ...)                                                        \
  if (!strcmp(wanted, #name) && strstr((char *)module, ".entry " #name "("))   \
    return *function = (CUfunction)name, CUDA_SUCCESS;
  KERNELS(FIND)
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  REQUIRE(current, INVALID_CONTEXT);
  *address = (CUdeviceptr)malloc(bytes) + DEVICE;
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes) {
  memcpy(memory(to), from, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes) {
  memcpy(to, memory(from), bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned word, size_t count) {
  while (count--)
    ((unsigned *)memory(to))[count] = word;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y,
                        unsigned blocks_z, unsigned threads, unsigned threads_y,
                        unsigned threads_z, unsigned shared, CUstream stream,
                        void **arguments, void **extra) {
  REQUIRE(blocks && threads && threads <= 1024, INVALID_VALUE);
  REQUIRE(blocks_y * blocks_z * threads_y * threads_z == 1, INVALID_VALUE);
  REQUIRE(!shared && !stream && !extra, INVALID_VALUE);
  REQUIRE(!has_fault("launch"), LAUNCH_FAILED);
  unsigned *cells = memory(*(CUdeviceptr *)arguments[0]);
  ((Kernel *)function)(cells, memory(*(CUdeviceptr *)arguments[1]));
  cells[7] += has_fault("value") && (Kernel *)function == short_counters;
  return CUDA_SUCCESS;
}
