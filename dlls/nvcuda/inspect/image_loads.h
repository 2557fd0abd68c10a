/* What the aids for loaded images share. */

#pragma once

#include "inspect.h"
#include "image.h"

#define MAX_JIT_OPTIONS 128
#define JIT_LOG_SIZE 4096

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

/* image_report.c */
bool gpu_architecture(unsigned int *architecture);
void report_bad_image(const struct call *call, struct image *image, bool has_jit_log);
void report_jit_log(const char *log, size_t size);

/* compile_notice.c */
/* The image is in that file, or at that address. */
void report_long_compiling(const WCHAR *file, const void *address, unsigned int seconds, bool is_linked);

/* jit_options.c */
/* The program's options, followed by ours. */
struct jit_options
{
    unsigned int count, program_count;
    void **program_values;
    CUjit_option options[MAX_JIT_OPTIONS];
    void *values[MAX_JIT_OPTIONS];
};

bool jit_options_attach(void);
/* False if the program's arrays are unusable. */
bool copy_jit_options(struct jit_options *jit, unsigned int count, const CUjit_option *options,
                      void **values);
void apply_jit_setting(struct jit_options *jit);
void set_jit_option(struct jit_options *jit, CUjit_option option, uintptr_t value);
/* The option's value, or NULL. */
void *get_jit_option(const struct jit_options *jit, CUjit_option option);
/* Hands the program what the driver stored: log sizes, times and thread counts. */
void return_jit_outputs(const struct jit_options *jit);
void drop_jit_outputs(struct jit_options *jit);
void report_jit_refused(const struct call *call, CUresult result);

/* saved_images.c */
bool saved_images_attach(void);
/* False if it was there already, or saving is off. */
bool save_image(const struct image *image, const char *label);
void save_recompile(struct image *image, struct jit_options *jit);

/* libraries.c */
/* Takes over what the image owns. */
void remember_library(const struct call *call, struct image *image);
void forget_library(CUlibrary library);

/* links.c */
CUresult watch_link_create(struct cuLinkCreate_params *params, bool use_setting);
/* For the other cuLink calls. The image is the input that is added, if any. */
CUresult watch_link_call(struct call *call, struct image *image);
