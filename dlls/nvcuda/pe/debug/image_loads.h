/* What the debug options for loaded images share. */

#pragma once

#include "hooks.h"

#define MAX_JIT_OPTIONS 128
#define JIT_LOG_SIZE 4096

/* image_report.c */
void report_bad_image(const struct call *call, struct image *image, bool has_jit_log);
void report_jit_log(const char *log, size_t size);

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
/* False if the image was saved before, or saving is off. */
bool save_image(const struct image *image, const char *label);
void save_recompile(struct image *image, struct jit_options *jit);

/* libraries.c */
/* Takes ownership of image->owned. */
void remember_library(const struct call *call, struct image *image);
void forget_library(CUlibrary library);

/* links.c */
CUresult debug_link_create(struct cuLinkCreate_params *params, bool use_setting);
/* For the other cuLink calls. The image is the input that is added, if any. */
CUresult debug_link_call(struct call *call, struct image *image);
