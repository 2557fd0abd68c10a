/* NVCUDA_SAVE_TEMPS and NVCUDA_DISASM: files named PROGRAM-PID-HASH[.LABEL].KIND. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "image_loads.h"

static char *stem; /* a Unix path */
static volatile LONG saving, disassembling;

bool saved_images_attach(void)
{
    WCHAR *windows_stem = output_stem(L"NVCUDA_SAVE_TEMPS");

    saving = windows_stem && (stem = unix_path(windows_stem));
    free(windows_stem);
    disassembling = read_switch(L"NVCUDA_DISASM");
    if (disassembling && !GetEnvironmentVariableW(L"NVCUDA_SAVE_TEMPS", NULL, 0))
        ERR("NVCUDA_DISASM does nothing without NVCUDA_SAVE_TEMPS");
    return saving;
}

/* FNV-1a. */
static uint64_t hash_of(const struct image *image)
{
    uint64_t hash = 0xcbf29ce484222325;

    for (size_t i = 0; i < image->size; i++)
        hash = (hash ^ ((const uint8_t *)image->data)[i]) * 0x100000001b3;
    return hash;
}

static void disassemble(const char *path)
{
    char *listing = append_path(path, ".sass"), error[UNIX_ERROR_SIZE] = "";

    if (listing && !unix_disassemble(path, listing, error)) ONCE(ERR("NVCUDA_DISASM: %s", error));
    free(listing);
}

/* Returns the file's path, for free(); NULL if nothing was written. */
static char *save_file(const void *data, size_t size, uint64_t hash, const char *label, const char *extension)
{
    char suffix[64], error[UNIX_ERROR_SIZE] = "", *path;

    snprintf(suffix, sizeof(suffix), "-%016llx%s.%s", hash, label, extension);
    if (!(path = append_path(stem, suffix))) return NULL;
    if (unix_save_new_file(path, data, size, error)) return path;
    if (*error && InterlockedExchange(&saving, FALSE))
        ERR("NVCUDA_SAVE_TEMPS is off: cannot write %s (%s)", debugstr(path), error);
    free(path);
    return NULL;
}

static bool save_as(const struct image *image, uint64_t hash, const char *label)
{
    static const char *const extensions[] = {"bin", "ptx", "cubin", "fatbin"};
    char *path = save_file(image->data, image->size, hash, label, extensions[image->info.kind]);
    bool saved = path;

    if (saved && disassembling && image->info.kind == IMAGE_CUBIN) disassemble(path);
    free(path);
    return saved;
}

bool save_image(const struct image *image, const char *label)
{
    return saving && image->size && save_as(image, hash_of(image), label);
}

static void report_no_cubin(const struct image *image, CUresult result, char *log)
{
    if (*log) free(save_file(log, strlen(log), hash_of(image), ".recompiled", "log"));
    log[strcspn(log, "\n")] = 0;
    ONCE(ERR("NVCUDA_SAVE_TEMPS: some saved PTX has no recompiled cubin, since the linker gave %s: %s. Each "
             "log is saved in its place",
             result_name(&this_library, result), debugstr(log)));
}

/* Compiles the PTX again with the linker, since a load never shows the cubin. The file has the PTX's hash. */
void save_recompile(struct image *image, struct jit_options *jit)
{
    bool is_ptx = image->info.kind == IMAGE_PTX;
    char log[JIT_LOG_SIZE] = "";
    unsigned int gpu;
    CUlinkState link;
    CUresult result;
    void *cubin;
    size_t size;

    if (!gpu_architecture(&gpu) || !needs_compiling(&image->info, gpu) || !loadable_image(image)) return;
    drop_jit_outputs(jit);
    set_jit_option(jit, CU_JIT_ERROR_LOG_BUFFER, (uintptr_t)log);
    set_jit_option(jit, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, sizeof(log) - 1);
    if (!(result = driver_cuLinkCreate_v2(jit->count, jit->options, jit->values, &link)))
    {
        result = driver_cuLinkAddData_v2(link, is_ptx ? CU_JIT_INPUT_PTX : CU_JIT_INPUT_FATBINARY,
                                         (void *)image->data, image->size + is_ptx, "saved", 0, NULL, NULL);
        if (!result && !(result = driver_cuLinkComplete(link, &cubin, &size)))
        {
            struct image output = image_in_memory(cubin, size);

            save_as(&output, hash_of(image), ".recompiled");
        }
        driver_cuLinkDestroy(link);
    }
    if (result) report_no_cubin(image, result, log);
}
