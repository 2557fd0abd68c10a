/* The decoder of a libnvcuvid.so.1 that knows only the clip. It wants every reserved member to be zero. */

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "clip.h"
#include "nvcuda/nvcuvid_api.h"

#define UNUSED __attribute__((unused))
#define PITCH 512
#define SURFACE_BYTES (PITCH * CLIP_HEIGHT * 3 / 2)

struct decoder
{
    CUdeviceptr surfaces;
    unsigned long count;
};

struct _CUcontextlock_st
{
    pthread_mutex_t mutex;
};

CUresult not_modelled(UNUSED const char *name)
{
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuvidGetDecoderCaps(CUVIDDECODECAPS *caps)
{
    CUdevice device;

    if (cuCtxGetDevice(&device)) return CUDA_ERROR_INVALID_CONTEXT;
    caps->bIsSupported = caps->eCodecType == cudaVideoCodec_H264;
    caps->nMaxWidth = caps->nMaxHeight = 4096;
    return CUDA_SUCCESS;
}

CUresult cuvidCreateDecoder(CUvideodecoder *created, CUVIDDECODECREATEINFO *info)
{
    struct decoder decoder;
    CUresult result;

    if (!created || !info) return CUDA_ERROR_INVALID_VALUE;
    if (info->ulWidth != CLIP_WIDTH || info->ulHeight != CLIP_HEIGHT ||
        info->CodecType != cudaVideoCodec_H264 || info->ChromaFormat != cudaVideoChromaFormat_420 ||
        info->ulMaxHeight != CLIP_HEIGHT || info->display_area.bottom != CLIP_HEIGHT ||
        info->ulTargetHeight != CLIP_HEIGHT || info->ulNumOutputSurfaces != 2 ||
        info->target_rect.right != CLIP_WIDTH || info->Reserved1 ||
        info->Reserved2[sizeof(info->Reserved2) / sizeof(long) - 1] || cuvidCtxLock(info->vidLock, 0) ||
        cuvidCtxUnlock(info->vidLock, 0))
        return CUDA_ERROR_INVALID_VALUE;
    decoder.count = info->ulNumDecodeSurfaces;
    if ((result = cuMemAlloc_v2(&decoder.surfaces, decoder.count * SURFACE_BYTES))) return result;
    *created = memcpy(malloc(sizeof(decoder)), &decoder, sizeof(decoder));
    return CUDA_SUCCESS;
}

CUresult cuvidDestroyDecoder(CUvideodecoder handle)
{
    struct decoder *decoder = handle;

    if (!decoder) return CUDA_ERROR_INVALID_HANDLE;
    cuMemFree_v2(decoder->surfaces);
    free(decoder);
    return CUDA_SUCCESS;
}

CUresult cuvidReconfigureDecoder(UNUSED CUvideodecoder handle, CUVIDRECONFIGUREDECODERINFO *info)
{
    return info->ulWidth <= CLIP_WIDTH ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuvidDecodePicture(CUvideodecoder handle, CUVIDPICPARAMS *picture)
{
    const unsigned char *end = picture->pBitstreamData + picture->nBitstreamDataLen - 1;
    unsigned char frame[SURFACE_BYTES] = {0};
    const struct decoder *decoder = handle;

    for (size_t block = 0; block < CLIP_BLOCKS; block++)
        for (size_t i = 0; i < BLOCK_SAMPLES; i++)
            frame[sample_place(block, i, PITCH)] = (end - (CLIP_BLOCKS - block) * BLOCK_BYTES)[2 + i];
    return cuMemcpyHtoD_v2(decoder->surfaces + picture->CurrPicIdx * sizeof(frame), frame, sizeof(frame));
}

CUresult cuvidGetDecodeStatus(UNUSED CUvideodecoder handle, UNUSED int index, CUVIDGETDECODESTATUS *status)
{
    status->decodeStatus = cuvidDecodeStatus_Success;
    return CUDA_SUCCESS;
}

CUresult cuvidMapVideoFrame64(CUvideodecoder handle, int index, unsigned long long *address,
                              unsigned int *pitch, UNUSED CUVIDPROCPARAMS *processing)
{
    *address = ((struct decoder *)handle)->surfaces + (size_t)index * SURFACE_BYTES;
    *pitch = PITCH;
    return CUDA_SUCCESS;
}

CUresult cuvidUnmapVideoFrame64(CUvideodecoder handle, unsigned long long address)
{
    const struct decoder *decoder = handle;

    return address - decoder->surfaces < decoder->count * SURFACE_BYTES ? CUDA_SUCCESS
                                                                        : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuvidCtxLockCreate(CUvideoctxlock *lock, UNUSED CUcontext context)
{
    *lock = malloc(sizeof(**lock));
    (*lock)->mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    return CUDA_SUCCESS;
}

CUresult cuvidCtxLockDestroy(CUvideoctxlock lock)
{
    free(lock);
    return CUDA_SUCCESS;
}

CUresult cuvidCtxLock(CUvideoctxlock lock, UNUSED unsigned int flags)
{
    return !lock || pthread_mutex_lock(&lock->mutex) ? CUDA_ERROR_INVALID_HANDLE : CUDA_SUCCESS;
}

CUresult cuvidCtxUnlock(CUvideoctxlock lock, UNUSED unsigned int flags)
{
    return !lock || pthread_mutex_unlock(&lock->mutex) ? CUDA_ERROR_INVALID_HANDLE : CUDA_SUCCESS;
}
