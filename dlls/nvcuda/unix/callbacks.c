/* Gets each callback from the driver to a thread that can run Windows code. */

#include "unix_private.h"

#include "queue.h"

struct queue callback_queue;
static __thread struct ticket *serving;

uint64_t deliver_callback(uint64_t a0, uint64_t a1, uint64_t a2, uint64_t a3, uint64_t a4,
                          const struct stub *stub)
{
    struct callback callback = {stub, {{a0, a1, a2, a3, a4}}};

    _Static_assert(sizeof(callback) == QUEUE_WORK_SIZE, "a callback is the queue's work");
    return run_on_calling_thread(&callback) || queue_post(&callback_queue, &callback) ? callback.result : 0;
}

NTSTATUS service_serve_callbacks(void *args)
{
    struct serve_callbacks_params *params = args;

    serving = queue_next(&callback_queue, params->callback ? serving : NULL, params->wait);
    params->callback = serving ? ticket_work(serving) : NULL;
    return STATUS_SUCCESS;
}

NTSTATUS service_expect_callback(UNUSED void *args)
{
    queue_expect(&callback_queue);
    return STATUS_SUCCESS;
}

static int32_t call_driver(void *call)
{
    return __wine_unix_call_funcs[UNIX_CODE(((struct call *)call)->id)](call);
}

/* The driver goes by the thread to find the current context, and to tell what a callback may not do.
 * So a call from inside a callback runs on the thread that made the callback. */
NTSTATUS service_call_for_thread(void *args)
{
    int32_t status;

    if (!serving || !queue_run_on_poster(&callback_queue, serving, call_driver, args, &status))
        status = call_driver(args);
    return status;
}
