/* The one H.264 clip that the mock driver can decode: every macroblock holds its samples as they are. */

#ifndef NVCUDA_TEST_CLIP_H
#define NVCUDA_TEST_CLIP_H

#include <stddef.h>

#define CLIP_WIDTH 256
#define CLIP_HEIGHT 144
#define CLIP_FRAMES 6
#define CLIP_COLUMNS (CLIP_WIDTH / 16)
#define CLIP_BLOCKS (CLIP_COLUMNS * CLIP_HEIGHT / 16)
#define BLOCK_SAMPLES 384
/* Each block's samples follow its type and some padding. */
#define BLOCK_BYTES (2 + BLOCK_SAMPLES)
#define NAL_PICTURE 0x65
#define NAL_SEQUENCE 0x67

/* Where a sample of a block is in an NV12 frame. */
static inline size_t sample_place(size_t block, size_t sample, size_t pitch)
{
    size_t left = block % CLIP_COLUMNS * 16, top = block / CLIP_COLUMNS * 16;

    if (sample < 256) return (top + sample / 16) * pitch + left + sample % 16;
    return (CLIP_HEIGHT + top / 2 + sample % 64 / 8) * pitch + left + sample % 8 * 2 + (sample >= 320);
}

#endif
