/* Examines PTX, cubin and fatbin images. Plain C, which reads only the bytes that it is given. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FATBIN_WRAPPER_MAGIC 0x466243b1
#define MAX_IMAGE_TARGETS 40

enum image_kind
{
    IMAGE_UNKNOWN,
    IMAGE_PTX,
    IMAGE_CUBIN,
    IMAGE_FATBIN
};

/* Versions are 10 times the major number plus the minor one. */
struct image_target
{
    unsigned int architecture;
    unsigned int ptx_version; /* 0 for machine code */
    char variant;             /* 'a' for that GPU alone, 'f' for its family, or 0 */
    uint64_t size;            /* unpacked */
};

struct image_info
{
    enum image_kind kind;
    uint64_t size; /* as its headers say, even if it is truncated; 0 if unknown */
    bool truncated, damaged;
    bool has_other_code; /* code that no target describes, such as LTO IR */
    size_t target_count;
    struct image_target targets[MAX_IMAGE_TARGETS];
    char foreign_note[32]; /* the first ELF note section that is not NVIDIA's */
};

struct image_info examine_image(const void *data, size_t available);
bool fits_gpu(const struct image_target *target, unsigned int gpu);
/* Whether the image has PTX for the GPU, and no machine code for it. */
bool needs_compiling(const struct image_info *info, unsigned int gpu);
/* The newest PTX version that a driver reads, given its CUDA version, such as 13000. */
unsigned int newest_ptx(int cuda_version);
