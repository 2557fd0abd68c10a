/* Keeps the exit from hanging. ExitProcess kills all other Windows threads first, so the workers are
 * gone, and a thread that died inside the driver holds its locks for ever. */

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "unix_private.h"

#include "queue.h"

#define CALL_DEADLINE_MS 3000
/* The wineserver waits about a second for an exiting process, then kills it and its exit code is lost. */
#define CLEAN_UP_DEADLINE_MS 400

static pthread_t exiting_thread;
static volatile sig_atomic_t cleaning_up, exit_status;

static void deadline_passed(int signal_number)
{
    if (cleaning_up) _exit(exit_status);
    if (!pthread_equal(pthread_self(), exiting_thread))
        pthread_kill(exiting_thread, signal_number);
    else if (is_in_direct_call())
        abandon_direct_call(STATUS_IO_TIMEOUT);
}

/* Zero cancels it. */
static void set_deadline(int milliseconds)
{
    struct sigaction action = {.sa_handler = deadline_passed, .sa_flags = SA_NODEFER | SA_RESTART};
    struct itimerval timer = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};

    exiting_thread = pthread_self();
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &timer, NULL);
}

int32_t call_while_exiting(struct call *call)
{
    int32_t status;

    queue_close(&callback_queue);
    set_deadline(CALL_DEADLINE_MS);
    status = call_direct(call);
    set_deadline(0);
    return status;
}

/* Registered last, so it runs before the driver's own exit handlers. */
static void limit_clean_up(int status, UNUSED void *argument)
{
    sigset_t alarm;

    exit_status = status;
    cleaning_up = true;
    set_deadline(CLEAN_UP_DEADLINE_MS);
    /* Wine blocks it on the way to exit(). */
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
    fflush(NULL); /* printf() from kernels */
}

NTSTATUS service_detach(UNUSED void *args)
{
    queue_close(&callback_queue);
    leave_budget();
    on_exit(limit_clean_up, NULL);
    return STATUS_SUCCESS;
}
