/* The video decoder, with every function under its exported name. FFmpeg's headers have only their types. */

#ifndef NVCUDA_NVCUVID_API_H
#define NVCUDA_NVCUVID_API_H

/* Keeps the forms of cuvidMapVideoFrame for 32-bit and 64-bit addresses apart. */
#define __CUVID_INTERNAL

#include "cuda_api.h"
#include "nvtool_api.h"

#include <dynlink_nvcuvid.h>

tcuvidCreateDecoder cuvidCreateDecoder;
tcuvidCreateVideoParser cuvidCreateVideoParser;
tcuvidCreateVideoSource cuvidCreateVideoSource;
tcuvidCreateVideoSourceW cuvidCreateVideoSourceW;
tcuvidCtxLock cuvidCtxLock;
tcuvidCtxLockCreate cuvidCtxLockCreate;
tcuvidCtxLockDestroy cuvidCtxLockDestroy;
tcuvidCtxUnlock cuvidCtxUnlock;
tcuvidDecodePicture cuvidDecodePicture;
tcuvidDestroyDecoder cuvidDestroyDecoder;
tcuvidDestroyVideoParser cuvidDestroyVideoParser;
tcuvidDestroyVideoSource cuvidDestroyVideoSource;
tcuvidGetDecodeStatus cuvidGetDecodeStatus;
tcuvidGetDecoderCaps cuvidGetDecoderCaps;
tcuvidGetSourceAudioFormat cuvidGetSourceAudioFormat;
tcuvidGetSourceVideoFormat cuvidGetSourceVideoFormat;
tcuvidGetVideoSourceState cuvidGetVideoSourceState;
tcuvidMapVideoFrame cuvidMapVideoFrame;
tcuvidMapVideoFrame64 cuvidMapVideoFrame64;
tcuvidParseVideoData cuvidParseVideoData;
tcuvidReconfigureDecoder cuvidReconfigureDecoder;
tcuvidSetVideoSourceState cuvidSetVideoSourceState;
tcuvidUnmapVideoFrame cuvidUnmapVideoFrame;
tcuvidUnmapVideoFrame64 cuvidUnmapVideoFrame64;

/* Video Codec SDK 13.1 added these, so older headers lack their types. The struct has no long. */
CUresult cuvidDecodePictureAsync(CUvideodecoder hDecoder, CUVIDPICPARAMS *pPicParams, CUstream strm);
CUresult cuvidRegisterDecodeSurfaces(CUvideodecoder hDecoder, void *pDecSurfInfo);

/* nvJPEG calls these functions to get the private tables of the GPU's JPEG decoder and encoder. The sizes are
 * the room that nvJPEG 12.4 to 13.3 leave for the tables. */
typedef struct
{
    void *slots[32];
} jpeg_decoder_table;

typedef struct
{
    void *slots[63];
} jpeg_encoder_table;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
CUresult __std_2U4S4U_X08(jpeg_decoder_table *table);
CUresult __std_2U4S4AD_X08(jpeg_encoder_table *table);
CUresult __std_1U4S4U_X02(void **encoder);
CUresult __std_4U4S4U_X04(CUcontext context, void *answer);
/* NOLINTEND(bugprone-reserved-identifier) */

/* These have no published signature. The Linux functions take this many integers or pointers. */
CUresult cuvidConvertYUVToRGB(CUvideodecoder hDecoder, size_t a, size_t b, size_t c, size_t d, size_t e);
CUresult cuvidConvertYUVToRGBArray(CUvideodecoder hDecoder, size_t a, size_t b, size_t c, size_t d);
CUresult cuvidPrivateOp(CUvideodecoder hDecoder, size_t a, size_t b);

/* Only Windows has these. */
CUresult CreateEncoderInterface(void);
CUresult cuvidGetVideoFrameSurface(CUvideodecoder hDecoder, int nPicIdx, void **pSrcSurface);

#endif
