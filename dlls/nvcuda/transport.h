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
void prepare_if_exiting(void);
/* Does what the unix side asks for until the call has a result. */
CUresult finish_call(struct call *call, NTSTATUS status);

static inline __attribute__((always_inline)) NTSTATUS enter_driver(enum unix_service service, void *params)
{
    /* ExitProcess holds that lock. */
    if (__builtin_expect(!!*loader_lock_owner, 0)) prepare_if_exiting();
    return driver_route(unixlib_handle, service, params);
}

static inline __attribute__((always_inline)) CUresult forward(struct call *call)
{
    NTSTATUS status = enter_driver(unix_call_driver, call);

    if (__builtin_expect((status | unixlib.shared.output_pending) < 0, 0)) return finish_call(call, status);
    return (CUresult)status;
}

#endif
