/* Keeps the exit from hanging. ExitProcess kills all other Windows threads first, so the callback threads are
 * gone, and a thread that died inside the driver holds its locks for ever. */

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "callers.h"
#include "queue.h"

/* The wineserver waits 0.48 s for an exiting process, then kills it and its exit code is lost. */
#define CLEAN_UP_DEADLINE_MS 400

static volatile sig_atomic_t exit_status;

NTSTATUS service_prepare_exit_call(UNUSED void *args)
{
    queue_close(&callback_queue);
    limit_call_at_exit();
    return STATUS_SUCCESS;
}

static void deadline_passed(UNUSED int number)
{
    _exit(exit_status);
}

/* Registered last, so it runs before the driver's own exit handlers. */
static void limit_clean_up(int status, UNUSED void *argument)
{
    sigset_t alarm;

    exit_status = status;
    if (this_thread.caller) remove_time_limit(this_thread.caller);
    signal(SIGALRM, deadline_passed);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = CLEAN_UP_DEADLINE_MS * 1000}, NULL);
    /* Wine blocks it on the way to exit(). */
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    fflush(NULL);
}

NTSTATUS service_detach(UNUSED void *args)
{
    queue_close(&callback_queue);
    release_output();
    leave_budget();
    on_exit(limit_clean_up, NULL);
    return STATUS_SUCCESS;
}
