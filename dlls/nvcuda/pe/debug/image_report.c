/* Says in words why the driver may have refused an image. */

#include <string.h>

#include "image_loads.h"

#define MAX_LOG_LINES 20

static void add_contents(struct line *line, const struct image_info *info)
{
    static const char *const kinds[] = {"of unknown kind: not PTX, a cubin or a fatbin", "PTX", "a cubin",
                                        "a fatbin"};

    line_add(line, "the image is %s", kinds[info->kind]);
    for (size_t i = 0; i < info->target_count; i++)
    {
        const struct image_target *target = &info->targets[i];

        line_add(line, "%s sm_%u", i ? "," : " for", target->architecture);
        if (target->variant) line_add(line, "%c", target->variant);
        if (target->ptx_version)
            line_add(line, " (PTX %u.%u)", target->ptx_version / 10, target->ptx_version % 10);
    }
}

static void add_fit(struct line *line, const struct image_info *info)
{
    bool has_code_for_gpu = false, driver_reads_it = false;
    unsigned int gpu, ptx;
    int version;

    if (!info->target_count || !gpu_architecture(&gpu) || driver_cuDriverGetVersion(&version)) return;
    ptx = newest_ptx(version);
    line_add(line, "; the GPU is sm_%u, and the driver (CUDA %d.%d) reads PTX up to %u.%u", gpu,
             version / 1000, version % 1000 / 10, ptx / 10, ptx % 10);
    for (const struct image_target *target = info->targets; target < info->targets + info->target_count;
         target++)
    {
        if (!fits_gpu(target, gpu)) continue;
        has_code_for_gpu = true;
        driver_reads_it |= target->ptx_version <= ptx;
    }
    if (!has_code_for_gpu)
        line_add(line, "; it has no code for this GPU");
    else if (!driver_reads_it)
        line_add(line, "; its PTX is too new for this driver");
}

static void add_defects(struct line *line, const struct image *image)
{
    if (image->info.size > image->size)
        line_add(line, "; it is truncated, at %zu of %llu bytes", image->size, image->info.size);
    else if (image->info.truncated)
        line_add(line, "; it is truncated inside a function");
    if (image->info.damaged) line_add(line, "; its headers are damaged, as when it is truncated in memory");
    if (*image->info.foreign_note)
        line_add(line, "; it has an unexpected ELF note, %s, from a tool other than NVIDIA's",
                 image->info.foreign_note);
}

void report_jit_log(const char *log, size_t size)
{
    const char *end = log + strnlen(log, size);

    for (int lines = 0; log < end && lines < MAX_LOG_LINES; lines++)
    {
        const char *newline = memchr(log, '\n', end - log), *stop = newline ? newline : end;

        if (stop > log) WARN("JIT: %.*s", (int)(stop - log), log);
        log = stop + (stop < end);
    }
}

/* Loads the image once more, only for its log. */
static void fetch_jit_log(struct image *image, char *log)
{
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)JIT_LOG_SIZE};
    const void *data = loadable_image(image);
    CUcontext context = NULL;
    CUmodule module;

    driver_cuCtxGetCurrent(&context);
    if (context && data && !driver_cuModuleLoadDataEx(&module, data, 2, options, values))
        driver_cuModuleUnload(module);
}

void report_bad_image(const struct call *call, struct image *image, bool has_jit_log)
{
    char log[JIT_LOG_SIZE] = "";
    struct line line = {0};

    if (!debug_is_on(DEBUG_WARN)) return;
    add_call_name(&line, call);
    line_add(&line, ": ");
    if (image->data)
        add_contents(&line, &image->info);
    else
        line_add(&line, "the image cannot be read");
    add_fit(&line, &image->info);
    add_defects(&line, image);
    WARN("%s", line.text);

    if (has_jit_log) return;
    fetch_jit_log(image, log);
    report_jit_log(log, sizeof(log));
}
