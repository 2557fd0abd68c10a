/* A kernel that writes to a surface of 32-bit pixels. */

#include "graphics.h"

static const char paint_ptx[] =
    ".version 6.3\n.target sm_52\n.address_size 64\n"
    ".visible .entry paint(.param .u64 surface) {\n"
    "  .reg .u32 %x, %y, %block, %pixel; .reg .u64 %surface;\n"
    "  ld.param.u64 %surface, [surface]; mov.u32 %x, %tid.x; mov.u32 %block, %ctaid.x; mov.u32 %y, "
    "%ctaid.y;\n"
    "  mad.lo.u32 %x, %block, 64, %x;\n"
    "  mad.lo.u32 %pixel, %y, 256, %x; add.u32 %pixel, %pixel, 0xff800000; mul.lo.u32 %x, %x, 4;\n"
    "  sust.b.2d.b32.trap [%surface, {%x, %y}], {%pixel};\n"
    "  ret;\n"
    "}\n";

CUsurfObject create_surface(CUarray array)
{
    CUDA_RESOURCE_DESC description = {.resType = CU_RESOURCE_TYPE_ARRAY, .res.array.hArray = array};
    CUsurfObject surface = 0;

    CHECK(cuSurfObjectCreate(&surface, &description));
    return surface;
}

void paint(CUsurfObject surface, unsigned int width, unsigned int height)
{
    static CUfunction kernel;
    CUmodule module = NULL;

    if (!kernel) CHECK(cuModuleLoadData(&module, paint_ptx) ?: cuModuleGetFunction(&kernel, module, "paint"));
    CHECK(cuLaunchKernel(kernel, width / PAINTED_SIDE, height, 1, PAINTED_SIDE, 1, 1, 0, NULL,
                         (void *[]){&surface}, NULL));
}

bool is_painted(const uint32_t *pixels)
{
    for (uint32_t i = 0; i < PAINTED_SIDE * PAINTED_SIDE; i++)
        if (pixels[i] != 0xff800000 + i / PAINTED_SIDE * 256 + i % PAINTED_SIDE) return false;
    return true;
}
