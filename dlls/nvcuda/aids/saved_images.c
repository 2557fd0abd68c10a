/* NVCUDA_SAVE_TEMPS and NVCUDA_DISASM: files named PROGRAM-PID-HASH[.LABEL].KIND. */

#include <stdio.h>
#include <stdlib.h>

#include "image_loads.h"

static WCHAR *stem;
static volatile LONG saving, disassembling;

bool saved_images_attach(void)
{
    saving = !!(stem = output_stem(L"NVCUDA_SAVE_TEMPS"));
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

static void disassemble(const WCHAR *path)
{
    WCHAR *listing = output_path(path, ".sass");
    char *unix_image = unix_path(path), *unix_listing = listing ? unix_path(listing) : NULL;
    struct disassemble_params params = {.image = unix_image, .listing = unix_listing};
    static LONG reported;

    if (unix_image && unix_listing && unix_call(unix_disassemble, &params) &&
        !InterlockedExchange(&reported, TRUE))
        ERR("NVCUDA_DISASM: %s", params.error);
    free(unix_listing);
    free(unix_image);
    free(listing);
}

static bool write_new_file(const WCHAR *path, const struct image *image)
{
    HANDLE file = CreateFileW(path, GENERIC_WRITE, FILE_SHARE_READ, NULL, CREATE_NEW, 0, NULL);
    bool written = file != INVALID_HANDLE_VALUE && write_all(file, image->data, image->size);

    if (!written && (file != INVALID_HANDLE_VALUE || GetLastError() != ERROR_FILE_EXISTS) &&
        InterlockedExchange(&saving, FALSE))
        report_output_error("NVCUDA_SAVE_TEMPS", path);
    if (file == INVALID_HANDLE_VALUE) return false;
    CloseHandle(file);
    if (!written) DeleteFileW(path);
    return written;
}

static bool save_as(const struct image *image, uint64_t hash, const char *label)
{
    static const char *const extensions[] = {"bin", "ptx", "cubin", "fatbin"};
    char suffix[64];
    WCHAR *path;
    bool saved;

    snprintf(suffix, sizeof(suffix), "-%016llx%s.%s", hash, label, extensions[image->info.kind]);
    saved = (path = output_path(stem, suffix)) && write_new_file(path, image);
    if (saved && disassembling && image->info.kind == IMAGE_CUBIN) disassemble(path);
    free(path);
    return saved;
}

bool save_image(const struct image *image, const char *label)
{
    return saving && image->size && save_as(image, hash_of(image), label);
}

static bool needs_jit(const struct image_info *info)
{
    bool has_ptx = false;
    unsigned int gpu;

    if (!gpu_architecture(&gpu)) return false;
    for (const struct image_target *target = info->targets; target < info->targets + info->target_count;
         target++)
    {
        if (!target->ptx_version && fits_gpu(target, gpu)) return false;
        has_ptx |= target->ptx_version;
    }
    return has_ptx;
}

/* A plain load never shows what the JIT made, but the linker does. It has its source's hash. */
void save_recompile(struct image *image, struct jit_options *jit)
{
    bool is_ptx = image->info.kind == IMAGE_PTX;
    static LONG reported;
    CUlinkState link;
    CUresult result;
    void *cubin;
    size_t size;

    if (!needs_jit(&image->info) || !loadable_image(image)) return;
    drop_jit_outputs(jit);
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
    if (result && !InterlockedExchange(&reported, TRUE))
        ERR("NVCUDA_SAVE_TEMPS: some saved PTX has no recompiled cubin, since the linker gave %s",
            result_name(result));
}
