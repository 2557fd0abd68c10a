/* How a call gets from the PE side to the unix library and the driver. */

#pragma once

#include "library.h"

/* Opens the Linux library. If that fails, each call returns the policy's no_library error. */
void open_route(struct library *library);
void close_route(const struct library *library, NTSTATUS status);
bool is_open(const struct library *library);
bool holds_loader_lock(void);
void prepare_if_exiting(void);
/* Does what the unix side asks for until the call has a result. */
api_status finish_call(struct call *call, NTSTATUS status);
/* For code that serves any library. A DLL has the faster forward(). */
api_status forward_call(struct call *call);

static inline __attribute__((always_inline)) NTSTATUS enter_driver(const struct library *library,
                                                                   enum unix_service service, void *params)
{
    /* ExitProcess holds the loader lock, so this is a cheap first test for an exit. */
    if (__builtin_expect(!!*library->loader_lock_owner, 0)) prepare_if_exiting();
    return library->route(library->unixlib_handle, service, params);
}

static inline __attribute__((always_inline)) api_status forward_to(const struct library *library,
                                                                   struct call *call)
{
    NTSTATUS status = enter_driver(library, unix_call_driver, call);

    if (__builtin_expect((status | library->shared->output_pending) < 0, 0)) return finish_call(call, status);
    return status;
}
