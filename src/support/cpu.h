/* What this CPU offers. */
#ifndef SUPPORT_CPU_H
#define SUPPORT_CPU_H

#include <stddef.h>

/* Ascending: each level includes those before it. */
typedef enum cpu_isa { CPU_ISA_BASELINE, CPU_ISA_AVX2, CPU_ISA_AVX512 } cpu_isa;

cpu_isa cpu_best_isa(void);

/* The cores that this process may run on. */
unsigned cpu_core_count(void);

/* One core's second-level cache. */
size_t cpu_cache_bytes(void);

#endif
