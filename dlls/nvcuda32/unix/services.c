/* The bridge's services for a 32-bit caller, and the way back to Windows code. */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "private.h"

struct attach_params32 *dll;

/* In the form of Wine's own lines. gs points to the 64-bit TEB, which has the thread's id. */
void log_error(const char *function, const char *format, ...)
{
    char text[800];
    va_list args;

    if (!dll->logs_errors) return;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    for (char *c = text; *c; c++)
        if (*c < ' ') *c = ' ';
    dprintf(STDERR_FILENO, "%04x:err:nvcuda:%s %s\n", *(const __seg_gs uint32_t *)0x48, function, text);
}

NTSTATUS wow64_identify(void *args)
{
    return strcmp(args, interface_id) ? STATUS_REVISION_MISMATCH : STATUS_SUCCESS;
}

NTSTATUS wow64_attach(void *args)
{
    keep_initial_environment();
    dll = args;
    shared = &dll->shared;
    prepare_signals();
    return STATUS_SUCCESS;
}

NTSTATUS wow64_get_variable(void *args)
{
    uint32_t *name_and_value = args;
    struct get_variable_params params = {widen_pointer(name_and_value[0]), NULL};

    service_get_variable(&params);
    if (params.value && snprintf(dll->text, sizeof(dll->text), "%s", params.value) < (int)sizeof(dll->text))
        name_and_value[1] = (uintptr_t)dll->text;
    return STATUS_SUCCESS;
}

NTSTATUS wow64_sync_environment(void *args)
{
    const uint32_t *params = args, *variables = widen_pointer(params[2]);
    const char **wide;
    size_t count = 0;

    while (variables[count]) count++;
    if (!(wide = calloc(count + 1, sizeof(*wide)))) return STATUS_NO_MEMORY;
    while (count--) wide[count] = widen_pointer(variables[count]);
    service_sync_environment(
        &(struct sync_environment_params){widen_pointer(params[0]), widen_pointer(params[1]), wide});
    free(wide);
    return STATUS_SUCCESS;
}

NTSTATUS wow64_open_driver(UNUSED void *args)
{
    struct open_driver_params params = {.soname = "libcuda.so.1", .ids = {0, call_count}};
    NTSTATUS status = service_open_driver(&params);

    strcpy(dll->text, status ? params.error : "it is older than CUDA 10.2");
    return status || DRIVER_FUNCTION(cuMemMap) ? status : STATUS_PROCEDURE_NOT_FOUND;
}

uint32_t call_windows(uint32_t function, uint32_t count, uint32_t a0, uint32_t a1, uint32_t a2)
{
    return deliver_callback(count, a0, a1, a2, 0, widen_pointer(function));
}

/* The bridge's only task here is to touch a page. Wine has mapped none of the program's above 4 GiB. */
static void narrow_callback(struct callback32 *to, const struct callback *from)
{
    const uint64_t *args = from->args;

    to->origin = (uintptr_t)from;
    to->function = from->trampoline ? (uintptr_t)from->trampoline : dll->touch_page;
    to->count = from->trampoline ? args[0] : 2;
    for (size_t i = 0; i < ARRAY_SIZE(to->args); i++) to->args[i] = args[i + 1] >> 32 ? 0 : args[i + 1];
}

static struct callback *finish_callback(const struct callback32 *callback)
{
    struct callback *origin = (struct callback *)callback->origin;

    if (origin) origin->result = callback->result;
    return origin;
}

NTSTATUS wow64_get_due_callback(void *args)
{
    struct callback *due;

    service_get_due_callback(&due);
    narrow_callback(args, due);
    return STATUS_SUCCESS;
}

NTSTATUS wow64_resume_call(void *args)
{
    return service_resume_call(finish_callback(args));
}

NTSTATUS wow64_drop_call(void *args)
{
    return service_drop_call(finish_callback(args));
}

NTSTATUS wow64_serve_callbacks(void *args)
{
    struct callback32 *callback = args;
    struct serve_callbacks_params params = {finish_callback(callback), callback->wait_ms};
    NTSTATUS status = service_serve_callbacks(&params);

    callback->origin = 0;
    if (params.callback) narrow_callback(callback, params.callback);
    return status;
}
