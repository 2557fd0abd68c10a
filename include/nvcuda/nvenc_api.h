/* The video encoder, with the same functions whichever version of FFmpeg's headers is installed. */

#ifndef NVCUDA_NVENC_API_H
#define NVCUDA_NVENC_API_H

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
/* nvEncodeAPI.h defines this macro only for compilers that it knows, and not for the generator's parser. */
#ifndef __GNUC__
#define NV_ENC_DEPRECATED
#endif

#include <nvEncodeAPI.h>

#include "nvtool_api.h"

/* What nvEncRestoreEncoderState takes, of which we need two members. */
typedef struct
{
    uint32_t head[4];
    void *outputBitstream, *completionEvent;
    uint32_t reserved[192];
} restore_state_params;

/* The table as API 12.1 extended it. */
typedef struct
{
    void *earlier[42];
    NVENCSTATUS (*nvEncRestoreEncoderState)(void *encoder, restore_state_params *restoreState);
    NVENCSTATUS (*nvEncLookaheadPicture)(void *encoder, void *lookaheadParams);
} later_encoder_functions;

#endif
