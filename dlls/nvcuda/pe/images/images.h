/* The PTX, cubins and fatbins that a program loads. */

#pragma once

#include "image.h"
#include "pe_calls.h"

/* image_source.c */
struct image
{
    const void *data; /* NULL if it cannot be read */
    size_t size;
    struct image_info info;
    void *owned;
};

/* Where a call says that its image is: in a file, or else in memory. */
struct image_place
{
    const char *ansi_path;
    const void *data;
    size_t size;
};

struct image_place place_of_image(const struct call *call);
struct image image_at(struct image_place place);
/* A size of 0 stands for "up to the end of its mapping". */
struct image image_in_memory(const void *data, size_t size);
/* The image with a terminator behind it, as the loaders need for PTX; NULL if it is cut short. */
const void *loadable_image(struct image *image);
size_t readable_bytes(const void *data);
/* Which argument of a private slot is an image; -1 if none. */
int slot_image_argument(const struct private_slot *slot);
/* That of the current context's GPU, or else of the first. */
bool gpu_architecture(unsigned int *architecture);

/* compile_notice.c */
/* The image is in that file, or at that address. */
void report_long_compiling(const WCHAR *file, const void *address, unsigned int seconds, bool is_linked);
