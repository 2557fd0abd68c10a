/* Ends calls that wait for a thread which faulted or was killed inside the driver, and so holds its locks
 * for ever. While no thread is lost, nothing is watched, and a call may take any time. */

#include <linux/futex.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "callers.h"

#define TICKS_PER_SECOND 4
#define PATIENCE_AT_A_LOCK (3 * TICKS_PER_SECOND)
/* Polling for a slow kernel looks the same as polling for a lost thread. */
#define PATIENCE (30 * TICKS_PER_SECOND)
/* Long enough for a thread that was about to enter the driver. */
#define PATIENCE_OUTSIDE (3 * TICKS_PER_SECOND)

/* The kernel leaves a wait that it will restart pointing at its instruction. The driver waits for the GPU
 * in the same way, but on a word of the waiting thread's own stack. */
static bool waits_for_a_lock(const ucontext_t *context, const struct caller *caller)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    int operation = (int)registers[REG_RSI] & FUTEX_CMD_MASK;
    const char *word = (const char *)registers[REG_RDI];

    return registers[REG_RAX] == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
           !registers[REG_R10] && (word < caller->stack_limit || word > (char *)caller->entry_frame) &&
           !memcmp((const void *)registers[REG_RIP], "\x0f\x05", 2);
}

static void tick(UNUSED int number, UNUSED siginfo_t *info, void *context)
{
    struct caller *caller = this_thread.caller;

    if (!caller) return;
    if (!caller->entry_frame || caller->call_id < caller->watchdog.first_id ||
        caller->call_id >= caller->watchdog.end_id)
    {
        if (++caller->watchdog.ticks_outside >= PATIENCE_OUTSIDE) stop_watching(caller);
        return;
    }
    caller->watchdog.ticks_at_lock =
        waits_for_a_lock(context, caller) ? caller->watchdog.ticks_at_lock + 1 : 0;
    if (caller->watchdog.ticks_at_lock >= PATIENCE_AT_A_LOCK || ++caller->watchdog.ticks_inside >= PATIENCE)
        abandon_call(context, STATUS_CALL_STUCK);
}

/* Plain system calls, since the lost thread may hold a lock of the C library too. */
void watch_caller(struct caller *caller, uint32_t first_id, uint32_t end_id)
{
    struct sigaction action = {.sa_sigaction = tick, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM};
    struct timespec period = {.tv_nsec = 1000000000 / TICKS_PER_SECOND};

    caller->watchdog.ticks_outside = caller->watchdog.ticks_inside = caller->watchdog.ticks_at_lock = 0;
    if (!caller->watchdog.has_timer || first_id < caller->watchdog.first_id)
        caller->watchdog.first_id = first_id;
    if (!caller->watchdog.has_timer || end_id > caller->watchdog.end_id) caller->watchdog.end_id = end_id;
    if (caller->watchdog.has_timer || !(event._sigev_un._tid = caller->thread)) return;
    sigfillset(&action.sa_mask);
    sigaction(SIGALRM, &action, NULL);
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &caller->watchdog.timer)) return;
    caller->watchdog.has_timer = true;
    syscall(SYS_timer_settime, caller->watchdog.timer, 0, &(struct itimerspec){period, period}, NULL);
}

/* After this thread's call has faulted. The PE side lets no new call into those libraries. */
NTSTATUS service_give_up_driver(void *args)
{
    const struct id_range *lost = args;

    /* Wine's own recovery skips the end of enter_driver(). */
    if (this_thread.caller) this_thread.caller->entry_frame = NULL;
    for (struct caller *caller = callers; caller; caller = caller->next)
        if (caller != this_thread.caller) watch_caller(caller, lost->first, lost->end);
    return STATUS_SUCCESS;
}
