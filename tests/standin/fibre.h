/* Fibres: stacks that take turns on one thread. */
#ifndef TESTS_STANDIN_FIBRE_H
#define TESTS_STANDIN_FIBRE_H

typedef struct fibre fibre;

/* `body` starts at the first resume, and never returns. A fibre lasts as long as the process. */
fibre *fibre_create(void (*body)(void));

/* Runs the fibre until it yields. Only one runs at a time, in the whole process. */
void fibre_resume(fibre *next);
void fibre_yield(void);

#endif
