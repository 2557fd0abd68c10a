/* A program whose images take the mock driver half a second each, loaded as NVIDIA's runtime does. */

#include "nvcuda/private_tables.h"

#define IMAGE(name)                                                                                          \
    {                                                                                                        \
        {0x00100001ba55ed50, 128, 0x4001010001, 64, 0, 52ull << 32 | 0x60003},                               \
            "// compiling " #name " takes 500 ms and 0 MiB"                                                  \
    }

/* A fatbin with one entry: PTX 6.3 for sm_52. */
static const struct
{
    uint64_t headers[10];
    char text[64];
} images[] __attribute__((section(".nv_fatb"))) = {IMAGE(a), IMAGE(b), IMAGE(c), IMAGE(d), IMAGE(e), IMAGE(f),
                                                   IMAGE(g), IMAGE(h), IMAGE(i), IMAGE(j), IMAGE(k), IMAGE(l),
                                                   IMAGE(m), IMAGE(n), IMAGE(o), IMAGE(p)};

int main(void)
{
    CUresult (*const *table)(CUmodule *, const void *) = NULL;
    CUcontext context = NULL;
    CUmodule module;
    CUresult result = cuInit(0) ?: cuCtxCreate_v2(&context, 0, 0);

    result = result ?: cuGetExportTable((const void **)&table, &(CUuuid)TABLE_RUNTIME);
    for (size_t i = 0; i < sizeof(images) / sizeof(*images) && !result; i++)
        result =
            table[RUNTIME_LOAD_WRAPPED](&module, (const void *[]){(void *)0x1466243b1, &images[i], NULL});
    return result;
}
