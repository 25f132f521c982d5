/* What the timer programs share. A failure ends the program. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

enum { MAX_REPEATS = 1000 };

/* Prints a line of "name value". */
void report(const char *name, double value);

unsigned parse_count(const char *flag, const char *text, long least, long most);

/* The one argument that getopt_long() left over. */
const char *parse_path(int argc, char **argv, const char *usage);

double now(void);

/* From here on, now() is the CPU time of the process. */
void use_cpu_time(void);

/* Sorts `values`. */
double median(double *values, unsigned count);

double peak_resident_bytes(void);

/* Starts that peak afresh, where the system allows it. */
void forget_peak_resident_bytes(void);

#endif
