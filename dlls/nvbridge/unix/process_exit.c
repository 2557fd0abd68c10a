/* Keeps the exit from hanging. ExitProcess kills all other Windows threads first, so the callback threads are
 * gone, and a thread that died inside the driver holds its locks for ever. */

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "callers.h"
#include "queue.h"

/* The wineserver waits 0.48 s for an exiting process, then kills it and its exit code is lost. */
#define CLEAN_UP_DEADLINE_MS 400
#define STACK_BYTES 0x10000

NTSTATUS service_prepare_exit_call(UNUSED void *args)
{
    queue_close(&callback_queue);
    limit_call_at_exit();
    return STATUS_SUCCESS;
}

static int exit_at_deadline(void *status)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = CLEAN_UP_DEADLINE_MS * 1000000L}, NULL);
    _exit((int)(intptr_t)status);
}

/* Registered last, so it runs before the driver's own exit handlers. The deadline needs a thread, since no
 * signal is handled while those wait in the kernel module. pthread_create() might need a lost lock. */
static void limit_clean_up(int status, UNUSED void *argument)
{
    static char stack[STACK_BYTES];

    if (this_thread.caller) remove_time_limit(this_thread.caller);
    clone(exit_at_deadline, stack + sizeof(stack), CLONE_VM | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD,
          (void *)(intptr_t)status);
    fflush(NULL);
}

NTSTATUS service_detach(UNUSED void *args)
{
    shared->has_detached = true;
    queue_close(&callback_queue);
    release_output();
    leave_budget();
    on_exit(limit_clean_up, NULL);
    return STATUS_SUCCESS;
}
