/* The private tables that libnvcuvid.so.1 fills for nvJPEG. Its JPEG engines decode nothing. */

#include "jpeg.h"

static CUresult get_version(uint32_t *version, uint32_t flags)
{
    if (!version || flags) return CUDA_ERROR_INVALID_VALUE;
    *version = JPEG_VERSION;
    return CUDA_SUCCESS;
}

static CUresult create(void **decoder, uint32_t kind, const void *options, uint32_t count, CUcontext context)
{
    CUcontext current;

    if (kind != JPEG_ENGINE || options || count) return CUDA_ERROR_INVALID_VALUE;
    if (cuCtxGetCurrent(&current) || context != current) return CUDA_ERROR_INVALID_CONTEXT;
    *decoder = create;
    return CUDA_SUCCESS;
}

static CUresult destroy(const void *decoder)
{
    return decoder == create ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

static CUresult count_engines(uint32_t kind, uint32_t *count)
{
    if (kind != JPEG_ENGINE) return CUDA_ERROR_NOT_SUPPORTED;
    *count = JPEG_ENGINES;
    return CUDA_SUCCESS;
}

static CUresult get_caps(struct jpeg_caps *caps)
{
    caps->is_supported = 1;
    caps->cores = 1;
    return CUDA_SUCCESS;
}

static CUresult add_five(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e)
{
    return (a + 2 * b + 3 * c + 4 * d + 5 * e) >> 32;
}

/* Like the real library, this fills the table's last word and leaves a gap before it. */
CUresult __std_2U4S4U_X08(jpeg_decoder_table *table)
{
    if (!table) return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; i < JPEG_FIRST_UNUSED; i++) table->slots[i] = add_five;
    table->slots[JPEG_GET_VERSION] = get_version;
    table->slots[JPEG_CREATE] = create;
    table->slots[JPEG_DESTROY] = destroy;
    table->slots[JPEG_COUNT_ENGINES] = count_engines;
    table->slots[JPEG_GET_CAPS] = get_caps;
    table->slots[JPEG_LAST] = add_five;
    return CUDA_SUCCESS;
}

/* The table's first word is a version, which the caller sets. */
CUresult __std_2U4S4AD_X08(jpeg_encoder_table *table)
{
    if (!table) return CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 1; i < sizeof(table->slots) / sizeof(*table->slots); i++) table->slots[i] = add_five;
    return CUDA_SUCCESS;
}
