#include "support/cpu.h"

#include <sched.h>
#include <unistd.h>

cpu_isa cpu_best_isa(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return __builtin_cpu_supports("avx512f") ? CPU_ISA_AVX512 : CPU_ISA_AVX2;
    }
#endif
    return CPU_ISA_BASELINE;
}

unsigned cpu_core_count(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
    }
    return (unsigned)CPU_COUNT(&allowed);
}

size_t cpu_cache_bytes(void) {
    const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    return bytes > 0 ? (size_t)bytes : (size_t)512 << 10;
}
