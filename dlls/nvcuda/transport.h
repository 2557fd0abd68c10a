/* How a call gets from the PE side to the unix library and the driver. */

#ifndef NVCUDA_TRANSPORT_H
#define NVCUDA_TRANSPORT_H

#include "wine_imports.h"

#include "unixlib.h"

extern uint64_t unixlib_handle;
extern struct attach_params unixlib;
extern unix_dispatcher volatile driver_route;
extern HANDLE const volatile *loader_lock_owner;

/* unixlib_loader.c */
bool load_unixlib(HMODULE module);

/* transport.c */
void transport_attach(HMODULE module);
void transport_detach(void);
bool driver_is_open(void);
bool holds_loader_lock(void);
NTSTATUS unix_call(enum unix_service service, void *params);
NTSTATUS route_beside_loader(struct call *call);
CUresult call_failed(const struct call *call, NTSTATUS status);
/* As forward(), and the driver may call back on this thread. */
CUresult forward_direct(struct call *call);
/* From now on, a call made inside a callback runs on the driver thread that waits for that callback. */
void route_calls_by_thread(void);
/* From now on, every call is a direct one. */
void route_calls_directly(void);

/* direct.c */
NTSTATUS call_direct(struct call *call);
NTSTATUS call_while_exiting(struct call *call);

static inline __attribute__((always_inline)) CUresult forward(struct call *call)
{
    NTSTATUS status;

    if (__builtin_expect(!*loader_lock_owner, 1))
        status = driver_route(unixlib_handle, UNIX_CODE(call->id), call);
    else
        status = route_beside_loader(call);
    return status < 0 ? call_failed(call, status) : (CUresult)status;
}

#endif
