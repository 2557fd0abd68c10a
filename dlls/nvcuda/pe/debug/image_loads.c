/* Saves each image that a program loads, applies NVCUDA_JIT to it, and explains a failed load. */

#include <stdlib.h>
#include <string.h>

#include "image_loads.h"

static bool has_jit_setting;

bool image_loads_attach(void)
{
    bool saving = saved_images_attach();

    has_jit_setting = jit_options_attach();
    return saving || has_jit_setting;
}

bool handles_image(const struct call *call)
{
    if (call->id == call_private_slot) return slot_image_argument(slot_call(call)->slot) >= 0;
    return call->id == call_cuLibraryUnload ||
           function_of(call)->roles &
               (ROLE_BIT(ARG_NEW_MODULE) | ROLE_BIT(ARG_JIT_COUNT) | ROLE_BIT(ARG_LINK));
}

static CUresult load_with_options(const struct call *call, struct image *image, struct jit_options *jit)
{
    size_t size = function_of(call)->block_size;
    struct call *copy = memcpy(__builtin_alloca(size), call, size);
    const void *data = find_param(call, ARG_PATH) ? image->data : (void *)get_argument(call, ARG_IMAGE);

    if (!find_param(call, ARG_JIT_COUNT))
        return driver_cuModuleLoadDataEx((CUmodule *)get_argument(call, ARG_NEW_MODULE), data, jit->count,
                                         jit->options, jit->values);
    *(unsigned int *)argument_place(copy, ARG_JIT_COUNT) = jit->count;
    *(CUjit_option **)argument_place(copy, ARG_JIT_OPTIONS) = jit->options;
    *(void ***)argument_place(copy, ARG_JIT_VALUES) = jit->values;
    return function_of(copy)->body(copy);
}

/* Leaves in jit the options that the image was loaded with. */
static CUresult load(struct call *call, struct image *image, struct jit_options *jit)
{
    unsigned int count = get_argument(call, ARG_JIT_COUNT);
    void *options = (void *)get_argument(call, ARG_JIT_OPTIONS),
         *values = (void *)get_argument(call, ARG_JIT_VALUES);
    CUresult refusal = CUDA_SUCCESS, result;

    if (copy_jit_options(jit, count, options, values) && has_jit_setting && loadable_image(image))
    {
        apply_jit_setting(jit);
        begin_hidden_calls(); /* if this fails, the load is repeated without our options */
        if (call->id != call_private_slot) refusal = load_with_options(call, image, jit);
        end_hidden_calls();
        if (call->id != call_private_slot && !refusal)
        {
            return_jit_outputs(jit);
            return CUDA_SUCCESS;
        }
        if (call->id == call_private_slot)
            ONCE(ERR(
                "NVCUDA_JIT cannot apply to images that the CUDA runtime loads through its private table"));
        copy_jit_options(jit, count, options, values);
    }
    if (!(result = function_of(call)->body(call)) && refusal) report_jit_refused(call, refusal);
    return result;
}

CUresult debug_image_call(struct call *call)
{
    struct jit_options jit;
    struct image image;
    CUresult result;
    bool is_new, is_link_input = find_param(call, ARG_LINK);

    if (call->id == call_cuLinkCreate || call->id == call_cuLinkCreate_v2)
        return debug_link_create((struct cuLinkCreate_params *)call, has_jit_setting);
    if (call->id == call_cuLinkComplete || call->id == call_cuLinkDestroy) return debug_link_call(call, NULL);

    if (call->id == call_cuLibraryUnload)
    {
        forget_library((CUlibrary)get_argument(call, ARG_LIBRARY));
        return forward(call);
    }

    image = image_at(place_of_image(call));
    is_new = save_image(&image, ""); /* before the load, which may crash */
    result = is_link_input ? debug_link_call(call, &image) : load(call, &image, &jit);
    begin_hidden_calls();
    if (!is_link_input && result) report_bad_image(call, &image, false);
    if (!is_link_input && !result && is_new) save_recompile(&image, &jit);
    end_hidden_calls();
    if (!result && get_argument(call, ARG_NEW_LIBRARY)) remember_library(call, &image);
    free(image.owned);
    return result;
}
