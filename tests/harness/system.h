/* What differs between Windows and Linux, for every test program. A call that cannot do its job ends it. */

#ifndef NVCUDA_SYSTEM_H
#define NVCUDA_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void *open_library(const char *path);
/* NULL if there is none. */
void *load_driver(void);
/* Both give NULL for a missing name. find_export() looks in the driver, once that is loaded or linked. */
void *library_symbol(void *library, const char *name);
void *find_export(const char *name);

double seconds_now(void);
void sleep_ms(unsigned int milliseconds);
uint64_t physical_memory(void);
size_t resident_bytes(void);
/* NULL removes it. */
void set_variable(const char *name, const char *value);

struct thread *start_thread(void (*run)(void *), void *argument);
void join_thread(struct thread *thread);
uintptr_t current_thread(void);
/* The lowest address that this thread or fiber can use. */
char *stack_end(void);

unsigned int current_process(void);
/* Starts this program again. The arguments hold no blanks, and end with NULL. */
intptr_t start_self(const char *const *arguments);
/* Returns the exit status, which is negative after kill_self(). */
int wait_for_process(intptr_t process);
/* Ends this process with no clean-up by any library. */
_Noreturn void kill_self(void);

void open_pipe(intptr_t *read_end, intptr_t *write_end);
/* A process started later has this end too, under the same number. */
void bequeath_pipe(intptr_t end);
void close_pipe(intptr_t end);
/* For short messages, which a pipe keeps whole. False once the other process is gone. */
bool write_pipe(intptr_t end, const void *message, size_t size);
bool read_pipe(intptr_t end, void *message, size_t size);

#define SMALL_STACK (64 << 10)

/* Wine gives a thread or fiber at least 1 MiB, whatever it asks for. So this uses up the rest first. */
static inline void run_on_small_stack(void (*run)(void *), void *argument)
{
    char *filler = __builtin_alloca((char *)__builtin_frame_address(0) - stack_end() - SMALL_STACK);

    /* Keeps the compiler from dropping the filler, and from inlining the function above it. */
    __asm__ volatile("" : "+r"(run) : "r"(filler) : "memory");
    run(argument);
}

#endif
