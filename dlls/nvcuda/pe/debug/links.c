/* The debug options for cuLink*. The driver uses a link's option arrays until the link is destroyed. */

#include <stdlib.h>

#include "image_loads.h"

struct link
{
    struct link *next;
    CUlinkState state;
    struct jit_options jit;
    size_t log_size;
    char own_log[JIT_LOG_SIZE];
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct link *links;

static struct link *find_link(CUlinkState state, bool unlist)
{
    struct link **place = &links, *link;

    EnterCriticalSection(&lock);
    while (*place && (*place)->state != state) place = &(*place)->next;
    if ((link = *place) && unlist) *place = link->next;
    LeaveCriticalSection(&lock);
    return link;
}

static CUresult create_link(struct link *link, struct cuLinkCreate_params params, bool use_setting)
{
    struct jit_options *jit = &link->jit;

    if (!copy_jit_options(jit, params.numOptions, params.options, params.optionValues))
        return CUDA_ERROR_INVALID_VALUE;
    if (use_setting) apply_jit_setting(jit);
    if (!get_jit_option(jit, CU_JIT_ERROR_LOG_BUFFER) &&
        !get_jit_option(jit, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES))
    {
        set_jit_option(jit, CU_JIT_ERROR_LOG_BUFFER, (uintptr_t)link->own_log);
        set_jit_option(jit, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, sizeof(link->own_log));
    }
    link->log_size = (unsigned int)(uintptr_t)get_jit_option(jit, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    params.numOptions = jit->count;
    params.options = jit->options;
    params.optionValues = jit->values;
    return forward(&params.call);
}

CUresult debug_link_create(struct cuLinkCreate_params *params, bool use_setting)
{
    struct link *link = calloc(1, sizeof(*link));
    CUresult refusal = link ? create_link(link, *params, use_setting) : CUDA_ERROR_OUT_OF_MEMORY;

    if (refusal && (!link || !use_setting || create_link(link, *params, false)))
    {
        free(link);
        return forward(&params->call);
    }
    if (refusal) report_jit_refused(&params->call, refusal);
    return_jit_outputs(&link->jit);
    link->state = *params->stateOut;
    EnterCriticalSection(&lock);
    link->next = links;
    links = link;
    LeaveCriticalSection(&lock);
    return CUDA_SUCCESS;
}

static void save_output(const struct cuLinkComplete_params *params)
{
    struct image output = image_in_memory(*params->cubinOut, params->sizeOut ? *params->sizeOut : 0);

    save_image(&output, ".linked");
}

CUresult debug_link_call(struct call *call, struct image *image)
{
    struct link *link = find_link((CUlinkState)get_argument(call, ARG_LINK), call->id == call_cuLinkDestroy);
    const char *log = link ? get_jit_option(&link->jit, CU_JIT_ERROR_LOG_BUFFER) : NULL;
    CUresult result = function_of(call)->body(call);

    if (call->id == call_cuLinkDestroy)
    {
        free(link);
        return result;
    }
    if (link) return_jit_outputs(&link->jit);
    begin_hidden_calls();
    if (result && image) report_bad_image(call, image, log && *log);
    end_hidden_calls();
    if (result && log) report_jit_log(log, link->log_size);
    if (!result && call->id == call_cuLinkComplete && ((struct cuLinkComplete_params *)call)->cubinOut)
        save_output((struct cuLinkComplete_params *)call);
    return result;
}
