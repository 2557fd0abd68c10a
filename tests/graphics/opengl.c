/* A kernel writes the buffers and textures of a WGL context, and OpenGL reads them back. */

#include "graphics.h"

#include <GL/gl.h>
#include <GL/glext.h>

#define SIDE 64
#define STEP 0x0102030405060708ull
#define GL(type, name) ((type)(void *)wglGetProcAddress(#name))

static const char paint_ptx[] =
    ".version 6.3\n.target sm_52\n.address_size 64\n"
    ".visible .entry paint(.param .u64 surface) {\n"
    "  .reg .u32 %x, %y, %pixel; .reg .u64 %surface;\n"
    "  ld.param.u64 %surface, [surface]; mov.u32 %x, %tid.x; mov.u32 %y, %ctaid.x;\n"
    "  mad.lo.u32 %pixel, %y, 256, %x; add.u32 %pixel, %pixel, 0xff800000; mul.lo.u32 %x, %x, 4;\n"
    "  sust.b.2d.b32.trap [%surface, {%x, %y}], {%pixel};\n"
    "  ret;\n"
    "}\n";

static void test_buffer(void)
{
    uint64_t values[256] = {0}, step = STEP, wrong = 0;
    CUgraphicsResource resource = NULL;
    CUdeviceptr address = 0;
    size_t size = 0;
    GLuint buffer;

    GL(PFNGLGENBUFFERSPROC, glGenBuffers)(1, &buffer);
    GL(PFNGLBINDBUFFERPROC, glBindBuffer)(GL_ARRAY_BUFFER, buffer);
    GL(PFNGLBUFFERDATAPROC, glBufferData)(GL_ARRAY_BUFFER, sizeof(values), values, GL_DYNAMIC_DRAW);
    CHECK(cuGraphicsGLRegisterBuffer(&resource, buffer, CU_GRAPHICS_REGISTER_FLAGS_NONE));
    CHECK(cuGraphicsMapResources(1, &resource, NULL));
    CHECK(cuGraphicsResourceGetMappedPointer_v2(&address, &size, resource));
    ok(size == sizeof(values), "mapped %zu bytes\n", size);
    CHECK(cuLaunchKernel(load_kernel("fill"), 1, 1, 1, ARRAY_SIZE(values), 1, 1, 0, NULL,
                         (void *[]){&address, &step}, NULL));
    CHECK(cuGraphicsUnmapResources(1, &resource, NULL));
    GL(PFNGLGETBUFFERSUBDATAPROC, glGetBufferSubData)(GL_ARRAY_BUFFER, 0, sizeof(values), values);
    for (size_t i = 0; i < ARRAY_SIZE(values); i++) wrong += values[i] != (i + 1) * STEP;
    ok(!wrong, "%llu wrong values in the buffer\n", wrong);
    CHECK(cuGraphicsUnregisterResource(resource));
    test_runtime_buffer(buffer);
}

static void test_texture(void)
{
    static uint32_t pixels[SIDE][SIDE];
    CUDA_RESOURCE_DESC description = {.resType = CU_RESOURCE_TYPE_ARRAY};
    CUgraphicsResource resource = NULL;
    CUsurfObject surface = 0;
    CUfunction paint = NULL;
    CUmodule module = NULL;
    GLuint texture;
    int wrong = 0;

    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    CHECK(cuModuleLoadData(&module, paint_ptx));
    CHECK(cuModuleGetFunction(&paint, module, "paint"));
    CHECK(cuGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D,
                                    CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST));
    CHECK(cuGraphicsMapResources(1, &resource, NULL));
    CHECK(cuGraphicsSubResourceGetMappedArray(&description.res.array.hArray, resource, 0, 0));
    CHECK(cuSurfObjectCreate(&surface, &description));
    CHECK(cuLaunchKernel(paint, SIDE, 1, 1, SIDE, 1, 1, 0, NULL, (void *[]){&surface}, NULL));
    CHECK(cuGraphicsUnmapResources(1, &resource, NULL));
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (uint32_t y = 0; y < SIDE; y++)
        for (uint32_t x = 0; x < SIDE; x++) wrong += pixels[y][x] != 0xff800000 + 256 * y + x;
    ok(!wrong, "%d wrong pixels in the texture\n", wrong);
    CHECK(cuSurfObjectDestroy(surface));
    CHECK(cuGraphicsUnregisterResource(resource));
}

START_TEST(opengl)
{
    PIXELFORMATDESCRIPTOR format = {.nSize = sizeof(format),
                                    .nVersion = 1,
                                    .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER,
                                    .cColorBits = 32};
    HDC surface = GetDC(create_window());
    CUdevice device = -1;

    SetPixelFormat(surface, ChoosePixelFormat(surface, &format), &format);
    wglMakeCurrent(surface, wglCreateContext(surface));
    ok(wglGetCurrentContext() != NULL, "cannot create an OpenGL context: error %lu\n", GetLastError());
    if (!wglGetCurrentContext() || !start_cuda() || !need_gpu("sharing with OpenGL")) return;
    trace("renderer: %s\n", glGetString(GL_RENDERER));
    CHECK(cuWGLGetDevice(&device, NULL));
    ok(!device, "got device %d\n", device);
    test_runtime_adapter("cudaWGLGetDevice", NULL, 0);
    test_buffer();
    test_texture();
}
