/* Runs a call into the driver so that it can call Windows code back on the same thread.
 *
 * Unix code may run only inside Wine's dispatcher, and Wine has no portable way to call Windows code from
 * there. So a call that has a callback returns from the dispatcher unfinished, and is resumed afterwards.
 * Its frames stay intact because it has a stack of its own, which other unix calls never use. */

#include "callers.h"
#include "queue.h"

struct suspension
{
    struct callback callback;
    uint32_t call_id;
    void *place;
    struct suspension *outer;
};

/* Makes a callback thread's call on the driver's thread, where Wine cannot recover from a fault. */
static int32_t call_for_receiver(void *call)
{
    sigjmp_buf escape, *outer = this_thread.escape;
    int32_t status;

    this_thread.escape = &escape;
    if (!(status = sigsetjmp(escape, true))) status = thunk_of(call)(call);
    this_thread.escape = outer;
    return status;
}

/* The driver keeps the current context, and what a callback may not do, per thread. So a call from inside a
 * callback runs on the driver thread that sent the callback. */
static NTSTATUS call_on_sender(void *call)
{
    int32_t status;

    if (!queue_run_on_sender(&callback_queue, this_thread.serving, call_for_receiver, call, &status))
        status = thunk_of(call)(call);
    return status;
}

static inline __attribute__((always_inline)) NTSTATUS enter(void *args, unixlib_entry_t function,
                                                            struct caller *caller)
{
    char *stack = caller->stack_limit + STACK_SIZE;

    if (__builtin_expect(!!caller->suspended, 0)) stack = caller->suspended->place;
    return enter_driver(args, function, caller, stack);
}

NTSTATUS service_call_driver(void *args)
{
    struct caller *caller = this_thread.caller;

    if (__builtin_expect(!caller, 0)) return STATUS_UNKNOWN_CALLER;
    caller->call_id = ((const struct call *)args)->id;
    return enter(args, __builtin_expect(!!this_thread.serving, 0) ? call_on_sender : thunk_of(args), caller);
}

bool run_on_calling_thread(struct callback *callback)
{
    struct caller *caller = this_thread.caller;
    struct suspension suspension;

    if (!caller || !caller->entry_frame) return false;
    suspension = (struct suspension){*callback, caller->call_id, NULL, caller->suspended};
    caller->suspended = &suspension;
    leave_driver_for_now(caller, &suspension.place, STATUS_CALLBACK_DUE);
    caller->suspended = suspension.outer;
    caller->call_id = suspension.call_id;
    *callback = suspension.callback;
    return true;
}

NTSTATUS service_get_due_callback(void *args)
{
    *(struct callback **)args = &this_thread.caller->suspended->callback;
    return STATUS_SUCCESS;
}

/* NULL if the callback has moved its fiber to another thread, or an outer call has ended meanwhile. */
static struct suspension *find_suspension(const struct callback *callback)
{
    struct suspension *suspension = this_thread.caller ? this_thread.caller->suspended : NULL;

    while (suspension && &suspension->callback != callback) suspension = suspension->outer;
    return suspension;
}

NTSTATUS service_resume_call(void *args)
{
    struct suspension *suspension = find_suspension(args);

    return suspension ? enter(suspension->place, return_to_place, this_thread.caller) : STATUS_BAD_STACK;
}

static int32_t leave_call_for_receiver(UNUSED void *unused)
{
    siglongjmp(*this_thread.escape, STATUS_UNWIND);
}

NTSTATUS service_drop_call(void *args)
{
    struct suspension *suspension = find_suspension(args);

    if (!suspension) return STATUS_SUCCESS;
    this_thread.caller->suspended = suspension->outer;
    if (this_thread.serving)
        queue_run_on_sender(&callback_queue, this_thread.serving, leave_call_for_receiver, NULL,
                            &(int32_t){0});
    return STATUS_SUCCESS;
}
