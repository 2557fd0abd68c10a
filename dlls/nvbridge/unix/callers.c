/* Keeps a record of each Windows thread that calls the driver. */

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "callers.h"

static pthread_key_t end_of_thread;

static void remove_caller(void *record)
{
    struct caller *caller = record;

    this_thread.caller = NULL;
    remove_time_limit(caller);
    if (!caller->entry_frame && !caller->suspended) caller->thread = 0;
}

/* A process that never calls a library keeps Wine's signal handlers. */
static void prepare_process(void)
{
    pthread_key_create(&end_of_thread, remove_caller);
    catch_faults();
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

static bool add_stack(struct caller *caller)
{
    char *guard = mmap(NULL, STACK_GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

    if (guard == MAP_FAILED) return false;
    mprotect(guard, STACK_GUARD_SIZE, PROT_NONE);
    caller->stack_limit = guard + STACK_GUARD_SIZE;
    return true;
}

NTSTATUS service_add_caller(UNUSED void *args)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct caller *caller = claim_record((pid_t)syscall(SYS_gettid));

    if (!caller) return STATUS_NO_MEMORY;
    if (!caller->stack_limit && !add_stack(caller))
    {
        caller->thread = 0;
        return STATUS_NO_MEMORY;
    }
    pthread_once(&once, prepare_process);
    pthread_setspecific(end_of_thread, caller);
    this_thread.caller = caller;
    return STATUS_SUCCESS;
}
