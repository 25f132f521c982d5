#ifndef SUPPORT_CLOCK_H
#define SUPPORT_CLOCK_H

/* Monotonic seconds from an arbitrary origin. */
double clock_seconds(void);

#endif
