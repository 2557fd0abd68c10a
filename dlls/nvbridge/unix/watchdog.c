/* A thread that faulted or was killed inside the driver may hold its locks for ever. So once a thread is
 * lost, a call that takes more than ten seconds is abandoned. Until then, a call may take any time. */

#include <signal.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "callers.h"

#define LIMIT_SECONDS 10

/* The calls that may need a lost thread's locks. */
static volatile struct id_range limited = {UINT32_MAX, 0};

static void time_is_up(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    const struct caller *caller = this_thread.caller;

    if (caller && caller->entry_frame && caller->call_id >= limited.first && caller->call_id < limited.end)
        abandon_call(context, STATUS_CALL_STUCK);
}

/* Plain system calls, since the lost thread may hold a lock of the C library too. */
static void start_timer(struct caller *caller, struct id_range calls)
{
    struct sigaction action = {.sa_sigaction = time_is_up, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM};

    if (!(event._sigev_un._tid = caller->thread)) return;
    limited.first = MIN(limited.first, calls.first);
    limited.end = MAX(limited.end, calls.end);
    sigfillset(&action.sa_mask);
    sigaction(SIGALRM, &action, NULL);
    if (!caller->has_timer && syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &caller->timer)) return;
    caller->has_timer = true;
    syscall(SYS_timer_settime, caller->timer, 0, &(struct itimerspec){.it_value.tv_sec = LIMIT_SECONDS},
            NULL);
}

void remove_time_limit(struct caller *caller)
{
    if (atomic_exchange(&caller->has_timer, false)) syscall(SYS_timer_delete, caller->timer);
}

void limit_call_at_exit(void)
{
    for (const struct caller *other = callers; other && this_thread.caller; other = other->next)
        if (other != this_thread.caller && (other->entry_frame || other->suspended))
            start_timer(this_thread.caller, (struct id_range){0, call_count});
}

/* After this thread's call has faulted: limits the other threads' calls. The PE side refuses new calls. */
NTSTATUS service_give_up_driver(void *args)
{
    /* Wine's own recovery, from a signal that another process sent, skips the end of enter_driver(). */
    if (this_thread.caller) this_thread.caller->entry_frame = NULL;
    for (struct caller *caller = callers; caller; caller = caller->next)
        if (caller != this_thread.caller) start_timer(caller, *(const struct id_range *)args);
    return STATUS_SUCCESS;
}
