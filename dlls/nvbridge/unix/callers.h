/* The Windows threads that call the driver, and the stack that their calls run on. */

#pragma once

#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <ucontext.h>

#include "unix_private.h"

/* As much as a Linux thread has by default. */
#define STACK_SIZE (8 << 20)
#define STACK_GUARD_SIZE (64 << 10)

/* Records are reused and never freed: a killed thread's record shows that it died inside the driver. */
struct caller
{
    /* On Wine's unix stack. Set while the driver runs on this thread; see stack_switch.c. */
    _Alignas(64) void *volatile entry_frame;
    struct suspension *volatile suspended; /* the innermost call that waits for its callback */
    char *stack_limit; /* the lowest address of the driver's stack; the guard is below it */
    volatile uint32_t call_id;
    struct caller *next;
    _Atomic pid_t thread; /* 0 when unused */
    atomic_bool has_timer;
    int timer; /* the watchdog's */
};

struct thread_state
{
    struct caller *caller;
    struct request *serving; /* on a callback thread: the callback that it is running */
    sigjmp_buf *escape;      /* on a driver thread that runs a call for a callback: where a fault jumps to */
};

/* Only this TLS model is safe in a signal handler. */
extern HIDDEN __thread __attribute__((tls_model("initial-exec"))) struct thread_state this_thread;
extern struct caller *_Atomic callers;
extern struct queue callback_queue;

static inline unixlib_entry_t thunk_of(const struct call *call)
{
    return __wine_unix_call_funcs[UNIX_CODE(call->id)];
}

/* calls.c */
/* Runs the callback on this thread's Windows side, if the thread is in a call. */
bool run_on_calling_thread(struct callback *callback);

/* faults.c */
typedef void signal_handler(int number, siginfo_t *info, void *context);
/* What catch_faults() installs, and by signal number what it replaced. */
extern signal_handler *first_handler;
extern struct sigaction wine_actions[SIGSYS];

/* stack_switch.c */
HIDDEN NTSTATUS enter_driver(void *args, unixlib_entry_t function, struct caller *caller, void *stack);
/* Suspends the call: saves the stack pointer in *place, and makes enter_driver() return the status. */
HIDDEN void leave_driver_for_now(struct caller *caller, void **place, NTSTATUS status);
/* Pass this to enter_driver() to resume a call: it makes leave_driver_for_now() return. */
HIDDEN NTSTATUS return_to_place(void *place);
/* Changes a signal's context so that enter_driver() returns the status. */
void abandon_call(ucontext_t *context, NTSTATUS status);

/* page_faults.c */
/* Changes the context of a page fault in a call, so that Windows code gets to make the page usable. */
void retry_after_touch(ucontext_t *context, void *address, bool is_write);

/* watchdog.c */
/* Gives this thread's call a time limit, after the detach or if another thread was killed in the driver. */
void limit_call_at_exit(void);
void remove_time_limit(struct caller *caller);
