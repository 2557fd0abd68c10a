/* The parser and the video source of a libnvcuvid.so.1 that knows only the clip. A packet is whole pictures.
 */

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clip.h"
#include "nvcuda/nvcuvid_api.h"

#define UNUSED __attribute__((unused))
#define SURFACES 4
#define START_CODE "\0\0\0\1"
#define START_BYTES 4
#define NAL_REMARK 6

struct parser
{
    CUVIDPARSERPARAMS params;
    int pictures;
};

struct source
{
    CUVIDSOURCEPARAMS params;
    unsigned char data[2 * CLIP_FRAMES * CLIP_BLOCKS * BLOCK_BYTES];
    size_t size;
    pthread_t thread;
    _Atomic cudaVideoState state;
};

static const CUVIDEOFORMAT format = {.codec = cudaVideoCodec_H264,
                                     .min_num_decode_surfaces = SURFACES,
                                     .coded_width = CLIP_WIDTH,
                                     .coded_height = CLIP_HEIGHT,
                                     .chroma_format = cudaVideoChromaFormat_420};

CUresult cuvidCreateVideoParser(CUvideoparser *created, CUVIDPARSERPARAMS *params)
{
    if (!created || !params) return CUDA_ERROR_INVALID_VALUE;
    *created = memcpy(calloc(1, sizeof(struct parser)), params, sizeof(*params));
    return CUDA_SUCCESS;
}

CUresult cuvidDestroyVideoParser(CUvideoparser parser)
{
    free(parser);
    return CUDA_SUCCESS;
}

static int parse_unit(struct parser *parser, const unsigned char *unit, size_t size, CUvideotimestamp time)
{
    const CUVIDPARSERPARAMS *params = &parser->params;
    /* The callback after this one is newer than some headers. */
    int (*take_remark)(void *, void *) = ((void *const *)&params->pfnGetOperatingPoint)[1];
    CUVIDPICPARAMS picture = {
        .CurrPicIdx = parser->pictures % SURFACES, .pBitstreamData = unit, .nBitstreamDataLen = size};
    CUVIDEOFORMAT copy = format;

    if (*unit == NAL_SEQUENCE) return params->pfnSequenceCallback(params->pUserData, &copy);
    if (*unit == NAL_REMARK && take_remark) return take_remark(params->pUserData, &picture);
    if (*unit != NAL_PICTURE) return 1;
    parser->pictures++;
    return params->pfnDecodePicture(params->pUserData, &picture) &&
           params->pfnDisplayPicture(params->pUserData,
                                     &(CUVIDPARSERDISPINFO){picture.CurrPicIdx, 1, 0, 0, time});
}

CUresult cuvidParseVideoData(CUvideoparser parser, CUVIDSOURCEDATAPACKET *packet)
{
    const unsigned char *unit, *next, *end;

    if (!parser) return CUDA_ERROR_INVALID_HANDLE;
    if (!packet || packet->flags > 0xff) return CUDA_ERROR_INVALID_VALUE;
    for (unit = packet->payload, end = unit + packet->payload_size; unit < end; unit = next)
    {
        unit += START_BYTES;
        next = memmem(unit, end - unit, START_CODE, START_BYTES) ?: end;
        if (!parse_unit(parser, unit, next - unit, packet->timestamp)) return CUDA_ERROR_UNKNOWN;
    }
    return CUDA_SUCCESS;
}

CUresult cuvidCreateVideoSource(CUvideosource *created, const char *path, CUVIDSOURCEPARAMS *params)
{
    struct source *source;
    FILE *file;

    if (!created || !path || !params) return CUDA_ERROR_INVALID_VALUE;
    *created = NULL;
    if (!(file = fopen(path, "rb"))) return CUDA_ERROR_FILE_NOT_FOUND;
    *created = source = calloc(1, sizeof(*source));
    source->params = *params;
    source->size = fread(source->data, 1, sizeof(source->data), file);
    fclose(file);
    return CUDA_SUCCESS;
}

static void *play(void *argument)
{
    struct source *source = argument;
    CUVIDSOURCEDATAPACKET packets[] = {{0, source->size, source->data, 0}, {.flags = CUVID_PKT_ENDOFSTREAM}};

    for (size_t i = 0; i < 2; i++) source->params.pfnVideoDataHandler(source->params.pUserData, &packets[i]);
    source->state = cudaVideoState_Stopped;
    return NULL;
}

CUresult cuvidSetVideoSourceState(CUvideosource handle, cudaVideoState state)
{
    struct source *source = handle;

    if (source->thread) pthread_join(source->thread, NULL);
    source->thread = 0;
    source->state = state;
    if (state == cudaVideoState_Started) pthread_create(&source->thread, NULL, play, source);
    return CUDA_SUCCESS;
}

cudaVideoState cuvidGetVideoSourceState(CUvideosource handle)
{
    return handle ? ((struct source *)handle)->state : cudaVideoState_Error;
}

CUresult cuvidGetSourceVideoFormat(UNUSED CUvideosource handle, CUVIDEOFORMAT *found,
                                   UNUSED unsigned int flags)
{
    *found = format;
    return CUDA_SUCCESS;
}

CUresult cuvidDestroyVideoSource(CUvideosource source)
{
    cuvidSetVideoSourceState(source, cudaVideoState_Stopped);
    free(source);
    return CUDA_SUCCESS;
}
