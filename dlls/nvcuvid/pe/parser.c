/* The parser, which calls the program back from inside cuvidParseVideoData. */

#include "pe_calls.h"

CUresult wrap_cuvidCreateVideoParser(struct cuvidCreateVideoParser_params *params)
{
    CUVIDPARSERPARAMS copy;
    CUresult result;

    if (!POINT_AT_COPY(params->pParams, copy)) return forward(&params->call);
    /* Each new callback has taken the next reserved word, so this also serves those after our headers. */
    for (size_t offset = offsetof(CUVIDPARSERPARAMS, pfnSequenceCallback);
         offset < offsetof(CUVIDPARSERPARAMS, pExtVideoInfo); offset += sizeof(void *))
        if ((result = use_trampoline(&params->call, (char *)&copy + offset))) return result;
    return forward(&params->call);
}
