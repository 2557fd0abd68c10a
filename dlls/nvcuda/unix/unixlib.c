/* The unix library's first contact with the DLL. */

#include <dlfcn.h>
#include <unistd.h>

#include "unix_private.h"

#include "interface.h"

NTSTATUS service_identify(void *args)
{
    struct identify_params *params = args;
    Dl_info library;

    params->interface_id = NVCUDA_INTERFACE;
    if (dladdr(driver_functions, &library)) params->path = library.dli_fname;
    return STATUS_SUCCESS;
}

/* Functions with the Windows convention only pass the call on. When one reads a thread-local variable
 * itself, GCC forgets that __tls_get_addr() clobbers registers that Windows code expects to keep. */
static int32_t MS_ABI enter_call(struct call *call)
{
    return call_direct(call);
}

static int32_t MS_ABI enter_call_while_exiting(struct call *call)
{
    return call_while_exiting(call);
}

static bool MS_ABI enter_is_in_driver(void)
{
    return is_in_direct_call();
}

static void MS_ABI enter_abandon_call(int32_t status)
{
    abandon_direct_call(status);
}

static bool MS_ABI enter_reserve_pinned(uint64_t bytes, uint64_t *in_use)
{
    return reserve_pinned(bytes, in_use);
}

static void MS_ABI enter_release_pinned(uint64_t bytes)
{
    release_pinned(bytes);
}

NTSTATUS service_attach(void *args)
{
    static const struct direct_entries direct = {enter_call,           enter_call_while_exiting,
                                                 enter_is_in_driver,   enter_abandon_call,
                                                 enter_reserve_pinned, enter_release_pinned};
    struct attach_params *params = args;

    run_windows_callback = params->run_callback;
    params->direct = &direct;
    params->driver_functions = driver_functions;
    params->unix_pid = getpid();
    params->deliver_callback = deliver_callback;
    return STATUS_SUCCESS;
}

NTSTATUS service_close_descriptor(void *args)
{
    close(*(int *)args);
    return STATUS_SUCCESS;
}

/* Called when Wine loads us as a Winelib module. The default one would import kernel32. */
int MS_ABI DllMain(UNUSED void *instance, UNUSED uint32_t reason, UNUSED void *reserved)
{
    return 1;
}
