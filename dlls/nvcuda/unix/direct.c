/* The unix half of a direct call, which runs on the caller's Windows stack. */

#include <setjmp.h>

#include "unix_private.h"

struct direct_frame
{
    sigjmp_buf escape;
    volatile int32_t status;
};

void(MS_ABI *run_windows_callback)(struct callback *callback);

/* Set only while driver code is what runs on this thread's Windows stack. */
static __thread struct direct_frame *volatile current_frame;

int32_t call_direct(struct call *call)
{
    struct direct_frame frame;

    if (!sigsetjmp(frame.escape, 0))
    {
        current_frame = &frame;
        frame.status = service_call_for_thread(call);
    }
    current_frame = NULL;
    return frame.status;
}

bool is_in_direct_call(void)
{
    return current_frame;
}

void abandon_direct_call(int32_t status)
{
    current_frame->status = status;
    siglongjmp(current_frame->escape, 1);
}

bool run_on_calling_thread(struct callback *callback)
{
    struct direct_frame *frame = current_frame;

    if (!frame) return false;
    current_frame = NULL;
    run_windows_callback(callback);
    current_frame = frame;
    return true;
}
