/* The parts of the CUDA driver, NVRTC and cuRAND that we call, declared here so that a build needs
 * no toolkit. tests/context/test_prototypes.c checks them against NVIDIA's headers. */
#ifndef CONTEXT_CUDA_API_H
#define CONTEXT_CUDA_API_H

#include <stddef.h>

/* Asking the driver for a fixed version pins every signature, whatever is installed. */
enum { CUDA_API_VERSION = 12000 };

/* NVIDIA's enumerations are all unsigned. Success is 0 in each of the three libraries. */
typedef unsigned cuda_result;
typedef int cuda_device;
typedef unsigned long long cuda_address;
typedef struct CUctx_st *cuda_context;
typedef struct CUmod_st *cuda_module;
typedef struct CUfunc_st *cuda_function;
typedef struct CUstream_st *cuda_stream;
typedef struct CUevent_st *cuda_event;
typedef struct curandGenerator_st *curand_generator;
typedef struct _nvrtcProgram *nvrtc_program; // NOLINT(*-reserved-identifier,cert-dcl*): NVIDIA's

/* X(our name, NVIDIA's name, value) */
#define CUDA_CONSTANTS(X)                                                                          \
    X(RESULT_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                                           \
    X(RESULT_STUB_LIBRARY, CUDA_ERROR_STUB_LIBRARY, 34)                                            \
    X(RESULT_ECC_UNCORRECTABLE, CUDA_ERROR_ECC_UNCORRECTABLE, 214)                                 \
    X(RESULT_NOT_FOUND, CUDA_ERROR_NOT_FOUND, 500)                                                 \
    X(RESULT_ILLEGAL_ADDRESS, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                     \
    X(RESULT_LAUNCH_TIMEOUT, CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                       \
    X(RESULT_ASSERT, CUDA_ERROR_ASSERT, 710)                                                       \
    X(RESULT_HARDWARE_STACK_ERROR, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                           \
    X(RESULT_LAUNCH_FAILED, CUDA_ERROR_LAUNCH_FAILED, 719)                                         \
    X(DEVICE_MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                        \
    X(DEVICE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                              \
    X(DEVICE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                              \
    X(DEVICE_FP32_TO_FP64_RATIO, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 87)    \
    X(DEVICE_SHARED_BYTES_OPT_IN, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)       \
    X(FUNCTION_STATIC_SHARED_BYTES, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                        \
    X(FUNCTION_MAX_DYNAMIC_SHARED_BYTES, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)       \
    X(STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)                                              \
    X(EVENT_DISABLE_TIMING, CU_EVENT_DISABLE_TIMING, 2)                                            \
    X(RANDOM_OUT_OF_MEMORY, CURAND_STATUS_ALLOCATION_FAILED, 102)                                  \
    X(RANDOM_PHILOX, CURAND_RNG_PSEUDO_PHILOX4_32_10, 161)

enum {
#define X(name, nvidia_name, value) name = (value),
    CUDA_CONSTANTS(X)
#undef X
};

/* X(our name, NVIDIA's name, the version that introduced this signature, parameters) */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(init, cuInit, 2000, (unsigned))                                                              \
    X(get_version, cuDriverGetVersion, 2020, (int *))                                              \
    X(error_text, cuGetErrorString, 6000, (cuda_result, const char **))                            \
    X(device_count, cuDeviceGetCount, 2000, (int *))                                               \
    X(device_get, cuDeviceGet, 2000, (cuda_device *, int))                                         \
    X(device_name, cuDeviceGetName, 2000, (char *, int, cuda_device))                              \
    X(device_attribute, cuDeviceGetAttribute, 2000, (int *, unsigned, cuda_device))                \
    X(device_memory, cuDeviceTotalMem, 3020, (size_t *, cuda_device))                              \
    X(context_retain, cuDevicePrimaryCtxRetain, 7000, (cuda_context *, cuda_device))               \
    X(context_release, cuDevicePrimaryCtxRelease, 11000, (cuda_device))                            \
    X(context_push, cuCtxPushCurrent, 4000, (cuda_context))                                        \
    X(context_pop, cuCtxPopCurrent, 4000, (cuda_context *))                                        \
    X(module_load, cuModuleLoadData, 2000, (cuda_module *, const void *))                          \
    X(module_unload, cuModuleUnload, 2000, (cuda_module))                                          \
    X(module_function, cuModuleGetFunction, 2000, (cuda_function *, cuda_module, const char *))    \
    X(function_get, cuFuncGetAttribute, 2020, (int *, unsigned, cuda_function))                    \
    X(function_set, cuFuncSetAttribute, 9000, (cuda_function, unsigned, int))                      \
    X(memory_info, cuMemGetInfo, 3020, (size_t *, size_t *))                                       \
    X(memory_allocate, cuMemAlloc, 3020, (cuda_address *, size_t))                                 \
    X(memory_free, cuMemFree, 3020, (cuda_address))                                                \
    X(pinned_allocate, cuMemHostAlloc, 2020, (void **, size_t, unsigned))                          \
    X(pinned_free, cuMemFreeHost, 2000, (void *))                                                  \
    X(upload, cuMemcpyHtoDAsync, 3020, (cuda_address, const void *, size_t, cuda_stream))          \
    X(download, cuMemcpyDtoHAsync, 3020, (void *, cuda_address, size_t, cuda_stream))              \
    X(copy, cuMemcpyDtoDAsync, 3020, (cuda_address, cuda_address, size_t, cuda_stream))            \
    X(stream_create, cuStreamCreate, 2000, (cuda_stream *, unsigned))                              \
    X(stream_destroy, cuStreamDestroy, 4000, (cuda_stream))                                        \
    X(stream_wait, cuStreamSynchronize, 2000, (cuda_stream))                                       \
    X(stream_follow, cuStreamWaitEvent, 3020, (cuda_stream, cuda_event, unsigned))                 \
    X(event_create, cuEventCreate, 2000, (cuda_event *, unsigned))                                 \
    X(event_destroy, cuEventDestroy, 4000, (cuda_event))                                           \
    X(event_record, cuEventRecord, 2000, (cuda_event, cuda_stream))                                \
    X(event_wait, cuEventSynchronize, 2000, (cuda_event))                                          \
    X(launch, cuLaunchKernel, 4000,                                                                \
      (cuda_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,        \
       cuda_stream, void **, void **))

/* X(our name, NVIDIA's name, result, parameters) */
#define NVRTC_FUNCTIONS(X)                                                                         \
    X(get_version, nvrtcVersion, cuda_result, (int *, int *))                                      \
    X(error_text, nvrtcGetErrorString, const char *, (cuda_result))                                \
    X(architecture_count, nvrtcGetNumSupportedArchs, cuda_result, (int *))                         \
    X(architectures, nvrtcGetSupportedArchs, cuda_result, (int *))                                 \
    X(create, nvrtcCreateProgram, cuda_result,                                                     \
      (nvrtc_program *, const char *, const char *, int, const char *const *,                      \
       const char *const *))                                                                       \
    X(destroy, nvrtcDestroyProgram, cuda_result, (nvrtc_program *))                                \
    X(compile, nvrtcCompileProgram, cuda_result, (nvrtc_program, int, const char *const *))        \
    X(log_size, nvrtcGetProgramLogSize, cuda_result, (nvrtc_program, size_t *))                    \
    X(log, nvrtcGetProgramLog, cuda_result, (nvrtc_program, char *))                               \
    X(cubin_size, nvrtcGetCUBINSize, cuda_result, (nvrtc_program, size_t *))                       \
    X(cubin, nvrtcGetCUBIN, cuda_result, (nvrtc_program, char *))                                  \
    X(ptx_size, nvrtcGetPTXSize, cuda_result, (nvrtc_program, size_t *))                           \
    X(ptx, nvrtcGetPTX, cuda_result, (nvrtc_program, char *))

#define CURAND_FUNCTIONS(X)                                                                        \
    X(get_version, curandGetVersion, cuda_result, (int *))                                         \
    X(create, curandCreateGenerator, cuda_result, (curand_generator *, unsigned))                  \
    X(destroy, curandDestroyGenerator, cuda_result, (curand_generator))                            \
    X(set_stream, curandSetStream, cuda_result, (curand_generator, cuda_stream))                   \
    X(set_seed, curandSetPseudoRandomGeneratorSeed, cuda_result,                                   \
      (curand_generator, unsigned long long))                                                      \
    X(set_offset, curandSetGeneratorOffset, cuda_result, (curand_generator, unsigned long long))   \
    X(generate, curandGenerate, cuda_result, (curand_generator, unsigned *, size_t))

/* cuGetProcAddress_v2: name, address, version, flags, and how the search went. */
typedef cuda_result (*cuda_lookup)(const char *, void **, int, unsigned long, unsigned *);

#endif
