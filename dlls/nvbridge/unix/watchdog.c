/* A thread that faulted or was killed inside the driver may hold its locks for ever. So once a thread is
 * lost, a call that takes more than ten seconds is abandoned. Until then, a call may take any time. */

#include <signal.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "callers.h"

#define LIMIT_SECONDS 10
#define SHORT_LIMIT_SECONDS 1

/* The calls that may need a lost thread's locks. */
static volatile struct id_range limited = {UINT32_MAX, 0};

/* The call may be over, and 32-bit Windows code running, which hides the thread-local variables. */
static void time_is_up(UNUSED int number, siginfo_t *info, void *context)
{
    const struct caller *caller = info->si_code == SI_TIMER ? info->si_ptr : NULL;

    if (caller && caller->entry_frame && caller->call_id >= limited.first && caller->call_id < limited.end)
        abandon_call(context, STATUS_CALL_STUCK);
}

/* Plain system calls, since the lost thread may hold a lock of the C library too. */
static void start_timer(struct caller *caller, struct id_range calls, int seconds)
{
    struct sigaction action = {.sa_sigaction = time_is_up, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM, .sigev_value.sival_ptr = caller};

    if (!(event._sigev_un._tid = caller->thread)) return;
    limited.first = MIN(limited.first, calls.first);
    limited.end = MAX(limited.end, calls.end);
    sigfillset(&action.sa_mask);
    sigaction(SIGALRM, &action, NULL);
    if (!caller->has_timer && syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &caller->timer)) return;
    caller->has_timer = true;
    syscall(SYS_timer_settime, caller->timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL);
}

void remove_time_limit(struct caller *caller)
{
    if (atomic_exchange(&caller->has_timer, false)) syscall(SYS_timer_delete, caller->timer);
}

static bool exit_killed_a_caller(void)
{
    for (const struct caller *other = callers; other; other = other->next)
        if (other != this_thread.caller && (other->entry_frame || other->suspended)) return true;
    return false;
}

/* Every runtime makes calls after our detach, also at Ctrl-C. Those must not wait for an endless kernel, or
 * for long behind a killed thread. */
void limit_call_at_exit(void)
{
    bool has_killed = exit_killed_a_caller();

    if (this_thread.caller && (has_killed || shared->has_detached))
        start_timer(this_thread.caller, (struct id_range){0, call_count},
                    has_killed && shared->has_detached ? SHORT_LIMIT_SECONDS : LIMIT_SECONDS);
}

/* After this thread's call has faulted: limits the other threads' calls. The PE side refuses new calls. */
NTSTATUS service_give_up_driver(void *args)
{
    /* Wine's own recovery, from a signal that another process sent, skips the end of enter_driver(). */
    if (this_thread.caller) this_thread.caller->entry_frame = NULL;
    for (struct caller *caller = callers; caller; caller = caller->next)
        if (caller != this_thread.caller) start_timer(caller, *(const struct id_range *)args, LIMIT_SECONDS);
    return STATUS_SUCCESS;
}
