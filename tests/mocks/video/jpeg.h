/* The part of the JPEG decoder's private table that nvJPEG calls when it starts. */

#ifndef NVCUDA_TEST_JPEG_H
#define NVCUDA_TEST_JPEG_H

#include "nvcuda/nvcuvid_api.h"

#define JPEG_VERSION 0x102
#define JPEG_ENGINE 1
/* An H100's */
#define JPEG_ENGINES 7

enum jpeg_slot
{
    JPEG_GET_VERSION = 0,
    JPEG_CREATE,
    JPEG_DESTROY,
    JPEG_COUNT_ENGINES = 17,
    JPEG_GET_CAPS = 18,
    JPEG_FIRST_UNUSED = 20,
    JPEG_LAST = 31
};

struct jpeg_caps
{
    uint32_t asked[8];
    uint8_t is_supported, cores;
};

#endif
