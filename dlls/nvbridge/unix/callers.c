/* Keeps a record of each Windows thread that calls the driver. */

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "callers.h"

__thread struct thread_state this_thread;
struct caller *_Atomic callers;
struct shared_state *shared;

static pthread_key_t end_of_thread;

void stop_watching(struct caller *caller)
{
    if (atomic_exchange(&caller->watchdog.has_timer, false))
        syscall(SYS_timer_delete, caller->watchdog.timer);
}

static void remove_caller(void *record)
{
    struct caller *caller = record;

    this_thread.caller = NULL;
    stop_watching(caller);
    if (!caller->entry_frame && !caller->suspended) caller->thread = 0;
}

static void create_key(void)
{
    pthread_key_create(&end_of_thread, remove_caller);
}

static struct caller *claim_record(pid_t thread)
{
    struct caller *caller;

    for (caller = callers; caller; caller = caller->next)
        if (!caller->thread && atomic_compare_exchange_strong(&caller->thread, &(pid_t){0}, thread))
            return caller;
    if (!(caller = aligned_alloc(_Alignof(struct caller), sizeof(*caller)))) return NULL;
    *caller = (struct caller){.next = callers, .thread = thread};
    while (!atomic_compare_exchange_weak(&callers, &caller->next, caller)) continue;
    return caller;
}

/* Gives an address on the stack that Wine runs this thread's unix calls on. */
NTSTATUS service_find_stack(void *args)
{
    *(void **)args = __builtin_frame_address(0);
    return STATUS_SUCCESS;
}

/* The argument is the start of the allocation that holds that stack. */
NTSTATUS service_add_caller(void *args)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct caller *caller = claim_record((pid_t)syscall(SYS_gettid));
    char *bottom = args, *signal_stack_end;
    stack_t signal_stack;

    if (!caller) return STATUS_NO_MEMORY;
    /* Wine 11 keeps the signal stack below it, in the same allocation. */
    sigaltstack(NULL, &signal_stack);
    signal_stack_end = (char *)signal_stack.ss_sp + signal_stack.ss_size;
    if (signal_stack_end > bottom && signal_stack_end < (char *)&signal_stack) bottom = signal_stack_end;
    /* Wine has no guard there, so an overflow would write into whatever is below. */
    mprotect(bottom, STACK_GUARD_SIZE, PROT_NONE);
    caller->stack_limit = bottom + STACK_GUARD_SIZE;

    pthread_once(&once, create_key);
    pthread_setspecific(end_of_thread, caller);
    this_thread.caller = caller;
    return STATUS_SUCCESS;
}
