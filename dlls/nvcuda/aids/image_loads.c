/* Calls that load an image: saves it, applies NVCUDA_JIT, and explains a failure. */

#include <stdlib.h>

#include "image_loads.h"

#include "tables/tables.h"

static bool has_jit_setting;

bool image_loads_attach(void)
{
    bool saving = saved_images_attach();

    has_jit_setting = jit_options_attach();
    return saving || has_jit_setting;
}

/* Which argument of a private slot is an image; -1 if none. */
static int slot_image_argument(const struct call *call)
{
    const struct private_slot *slot = ((const struct private_slot_params *)call)->slot;

    if (!same_uuid(&slot->table, &(CUuuid)TABLE_RUNTIME)) return -1;
    if (slot->index == RUNTIME_LOAD_WRAPPED || slot->index == RUNTIME_LOAD_WRAPPED_WITH_OPTIONS) return 1;
    return slot->index == RUNTIME_LOAD_FATBIN ? 0 : -1;
}

bool handles_image(const struct call *call)
{
    switch (call->id)
    {
    case call_private_slot: return slot_image_argument(call) >= 0;
    case call_cuModuleLoad:
    case call_cuModuleLoadData:
    case call_cuModuleLoadDataEx:
    case call_cuModuleLoadFatBinary:
    case call_cuLibraryLoadData:
    case call_cuLibraryLoadFromFile:
    case call_cuLibraryUnload:
    case call_cuLinkCreate:
    case call_cuLinkCreate_v2:
    case call_cuLinkAddData:
    case call_cuLinkAddData_v2:
    case call_cuLinkAddFile:
    case call_cuLinkAddFile_v2:
    case call_cuLinkComplete:
    case call_cuLinkDestroy: return true;
    default: return false;
    }
}

/* The loaders give the same things different names. */
static void *any_argument(const struct call *call, const char *const *names)
{
    uint64_t value = 0;

    for (; *names; names++) value = named_argument(call, *names, value);
    return (void *)value;
}

#define ARGUMENT(call, ...) any_argument(call, (const char *const[]){__VA_ARGS__, NULL})

static struct image find_image(const struct call *call)
{
    const char *path = ARGUMENT(call, "fname", "fileName", "path");

    if (call->id == call_private_slot)
        return image_in_memory(
            (void *)((const struct private_slot_params *)call)->args[slot_image_argument(call)], 0);
    if (path) return image_in_file(path);
    return image_in_memory(ARGUMENT(call, "image", "fatCubin", "code", "data"),
                           named_argument(call, "size", 0));
}

static CUresult load_with_options(const struct call *call, struct image *image, struct jit_options *jit)
{
    if (call->id == call_cuLibraryLoadData)
    {
        const struct cuLibraryLoadData_params *given = (const void *)call;

        return driver_cuLibraryLoadData(given->library, given->code, jit->options, jit->values, jit->count,
                                        given->libraryOptions, given->libraryOptionValues,
                                        given->numLibraryOptions);
    }
    if (call->id == call_cuLibraryLoadFromFile)
    {
        struct cuLibraryLoadFromFile_params params = *(const struct cuLibraryLoadFromFile_params *)call;

        params.jitOptions = jit->options;
        params.jitOptionsValues = jit->values;
        params.numJitOptions = jit->count;
        return wrap_cuLibraryLoadFromFile(&params);
    }
    return driver_cuModuleLoadDataEx(ARGUMENT(call, "module"),
                                     call->id == call_cuModuleLoad ? image->data
                                                                   : ARGUMENT(call, "image", "fatCubin"),
                                     jit->count, jit->options, jit->values);
}

/* Leaves in jit the options that the image was loaded with. */
static CUresult load(struct call *call, struct image *image, struct jit_options *jit)
{
    unsigned int count = (uintptr_t)ARGUMENT(call, "numOptions", "numJitOptions");
    void *options = ARGUMENT(call, "options", "jitOptions"),
         *values = ARGUMENT(call, "optionValues", "jitOptionsValues");
    CUresult refusal = CUDA_SUCCESS, result;
    static LONG reported;

    if (copy_jit_options(jit, count, options, values) && has_jit_setting && loadable_image(image))
    {
        apply_jit_setting(jit);
        begin_calls_of_aid(); /* a failure is the program's only if its own load fails too */
        if (call->id != call_private_slot) refusal = load_with_options(call, image, jit);
        end_calls_of_aid();
        if (call->id != call_private_slot && !refusal)
        {
            return_jit_outputs(jit);
            return CUDA_SUCCESS;
        }
        if (call->id == call_private_slot && !InterlockedExchange(&reported, TRUE))
            ERR("NVCUDA_JIT cannot apply to images that the CUDA runtime loads through its private table");
        copy_jit_options(jit, count, options, values);
    }
    if (!(result = functions[call->id].body(call)) && refusal) report_jit_refused(call, refusal);
    return result;
}

CUresult watch_image_call(struct call *call)
{
    struct jit_options jit;
    struct image image;
    CUresult result;
    bool is_new, is_link_input = named_argument(call, "state", UINT64_MAX) != UINT64_MAX;

    if (call->id == call_cuLinkCreate || call->id == call_cuLinkCreate_v2)
        return watch_link_create((struct cuLinkCreate_params *)call, has_jit_setting);
    if (call->id == call_cuLinkComplete || call->id == call_cuLinkDestroy) return watch_link_call(call, NULL);

    if (call->id == call_cuLibraryUnload)
    {
        forget_library(((struct cuLibraryUnload_params *)call)->library);
        return forward(call);
    }

    image = find_image(call);
    is_new = save_image(&image, ""); /* before the load, which may crash */
    result = is_link_input ? watch_link_call(call, &image) : load(call, &image, &jit);
    begin_calls_of_aid();
    if (!is_link_input && result) report_bad_image(call, &image, false);
    if (!is_link_input && !result && is_new) save_recompile(&image, &jit);
    end_calls_of_aid();
    if (!result && named_argument(call, "library", 0)) remember_library(call, &image);
    free(image.owned);
    return result;
}
