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
/* Returns the data, with the terminating NUL that PTX needs; NULL if the image is damaged or unknown. */
const void *loadable_image(struct image *image);
size_t readable_bytes(const void *data);
/* Which argument of a private slot is an image; -1 if none. */
int slot_image_argument(const struct private_slot *slot);
/* Gets the architecture of the current context's GPU, or else of the first GPU. */
bool gpu_architecture(unsigned int *architecture);

/* compile_notice.c */
/* The image is in the file or, if file is NULL, at the address. */
void report_long_compiling(const WCHAR *file, const void *address, unsigned int seconds, bool is_linked);
