/* Video sources: a thread of the library's reads a file, and hands its packets to the program. */

#include <stdlib.h>

#include "pe_calls.h"

struct linux_packet
{
    uint64_t flags, payload_size;
    const unsigned char *payload;
    CUvideotimestamp timestamp;
};

uint64_t adapt_packet(void *function, const uint64_t *args)
{
    const struct linux_packet *given = (const void *)args[1];
    CUVIDSOURCEDATAPACKET packet = {given->flags, given->payload_size, given->payload, given->timestamp};

    return ((PFNVIDSOURCECALLBACK)function)((void *)args[0], &packet);
}

static CUresult open_source(struct cuvidCreateVideoSource_params *params)
{
    CUVIDSOURCEPARAMS copy;
    CUresult result;

    if (!POINT_AT_COPY(params->pParams, copy)) return forward(&params->call);
    if ((result = use_trampoline(&params->call, &copy.pfnVideoDataHandler)) ||
        (result = use_trampoline(&params->call, &copy.pfnAudioDataHandler)))
        return result;
    return forward_with_callback_thread(&params->call);
}

CUresult wrap_cuvidCreateVideoSource(struct cuvidCreateVideoSource_params *params)
{
    char *path = convert_path_argument(&params->call, &params->pszFileName);
    CUresult result = open_source(params);

    free(path);
    return result;
}

CUresult wrap_cuvidCreateVideoSourceW(struct cuvidCreateVideoSourceW_params *params)
{
    struct cuvidCreateVideoSource_params as_narrow = {
        {call_cuvidCreateVideoSource}, params->pObj, NULL, params->pParams};
    char *path = convert_wide_path(&params->call, params->pwszFileName, &as_narrow.pszFileName);
    CUresult result = open_source(&as_narrow);

    free(path);
    return result;
}

CUresult wrap_cuvidGetVideoSourceState(struct cuvidGetVideoSourceState_params *params)
{
    params->returned = cudaVideoState_Error;
    return forward(&params->call);
}
