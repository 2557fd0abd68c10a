/* Gets each callback from the driver to a thread that can run Windows code. */

#include "callers.h"
#include "queue.h"

static int32_t run_for_sender(void *callback)
{
    return run_on_calling_thread(callback);
}

/* Runs the callback on the Windows thread that made the current call. That is this thread, or a callback
 * thread that passed its call on to this driver thread. False if there is no such call. */
static bool run_on_caller(struct callback *callback)
{
    return run_on_calling_thread(callback) ||
           queue_run_on_waiting_receiver(&callback_queue, run_for_sender, callback);
}

uint64_t deliver_callback(uint64_t a0, uint64_t a1, uint64_t a2, uint64_t a3, uint64_t a4,
                          const struct trampoline *trampoline)
{
    struct callback callback = {trampoline, {{a0, a1, a2, a3, a4}}};

    _Static_assert(sizeof(callback) == QUEUE_WORK_SIZE, "a callback is the queue's work");
    return run_on_caller(&callback) || queue_send(&callback_queue, &callback) ? callback.result : 0;
}

/* False if no thread can run Windows code. */
static bool run_task(struct callback *task)
{
    return run_on_caller(task) || (shared->has_callback_threads && queue_send(&callback_queue, task));
}

NTSTATUS call_from_linux(struct call *call)
{
    struct callback task = {NULL, {{SERVE_CALL_FROM_LINUX, (uintptr_t)call}}};

    return run_task(&task) ? (NTSTATUS)task.result : thunk_of(call)(call);
}

bool have_page_touched(void *address, bool is_write)
{
    struct callback task = {NULL, {{TOUCH_PAGE, (uintptr_t)address, is_write}}};

    return run_task(&task) && task.result;
}

NTSTATUS service_serve_callbacks(void *args)
{
    struct serve_callbacks_params *params = args;
    struct request *finished = params->callback ? this_thread.serving : NULL;

    this_thread.serving = queue_next(&callback_queue, finished, params->wait_ms);
    params->callback = this_thread.serving ? request_work(this_thread.serving) : NULL;
    return callback_queue.closed ? STATUS_PROCESS_IS_TERMINATING : STATUS_SUCCESS;
}

NTSTATUS service_expect_callback(UNUSED void *args)
{
    queue_expect(&callback_queue);
    return STATUS_SUCCESS;
}
