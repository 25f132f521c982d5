#include "standin/fibre.h"

#include "standin/internal.h"

#include <sys/mman.h>

enum { STACK_BYTES = 256 << 10, GUARD_BYTES = 64 << 10 };

#ifdef __x86_64__

/* swapcontext() makes a system call at every switch, which would be most of a kernel's time. */
typedef void *saved_registers;
void switch_stacks(saved_registers *from, saved_registers *to);
__asm__(".pushsection .text\n"
        ".globl switch_stacks\n"
        ".hidden switch_stacks\n"
        "switch_stacks:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov (%rsi), %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection\n");

/* From the top: a null return address for `entry`, `entry` itself, and six zeroed registers. */
static void prepare_stack(saved_registers *registers, char *stack, void (*entry)(void)) {
    void **top = (void **)(stack + STACK_BYTES);
    top[-2] = (void *)entry;
    *registers = top - 8;
}

#else

#include <ucontext.h>

typedef ucontext_t saved_registers;

static void switch_stacks(saved_registers *from, saved_registers *to) {
    (void)swapcontext(from, to);
}

static void prepare_stack(saved_registers *registers, char *stack, void (*entry)(void)) {
    (void)getcontext(registers);
    registers->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(registers, entry, 0);
}

#endif

/* AddressSanitizer must be told which stack is in use. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#define LEAVING_STACK __sanitizer_start_switch_fiber
#define ENTERED_STACK __sanitizer_finish_switch_fiber
#else
#define LEAVING_STACK(...)
#define ENTERED_STACK(...)
#endif

struct fibre {
    saved_registers registers;
    void (*body)(void);
    const void *stack;
    size_t stack_bytes;
    void *sanitizer_state;
};

static fibre resumer;
static fibre *running;

static void fibre_entry(void) {
    ENTERED_STACK(NULL, &resumer.stack, &resumer.stack_bytes);
    running->body();
}

fibre *fibre_create(void (*body)(void)) {
    /* From the bottom: a guard that catches overflow, the stack, and the fibre itself. */
    char *memory = mmap(NULL, GUARD_BYTES + STACK_BYTES + sizeof(fibre), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    insist(memory != MAP_FAILED && mprotect(memory, GUARD_BYTES, PROT_NONE) == 0,
           "no memory for a fibre");
    char *stack = memory + GUARD_BYTES;
    fibre *made = (fibre *)(stack + STACK_BYTES);
    *made = (fibre){.body = body, .stack = stack, .stack_bytes = STACK_BYTES};
    prepare_stack(&made->registers, stack, fibre_entry);
    return made;
}

void fibre_resume(fibre *next) {
    running = next;
    LEAVING_STACK(&resumer.sanitizer_state, next->stack, next->stack_bytes);
    switch_stacks(&resumer.registers, &next->registers);
    ENTERED_STACK(resumer.sanitizer_state, NULL, NULL);
}

void fibre_yield(void) {
    LEAVING_STACK(&running->sanitizer_state, resumer.stack, resumer.stack_bytes);
    switch_stacks(&running->registers, &resumer.registers);
    ENTERED_STACK(running->sanitizer_state, &resumer.stack, &resumer.stack_bytes);
}
