/* A kernel writes the buffers and textures of a WGL context, and OpenGL reads them back. */

#include "graphics.h"

#include <GL/gl.h>
#include <GL/glext.h>

#define STEP 0x0102030405060708ull

bool start_opengl(void)
{
    PIXELFORMATDESCRIPTOR format = {.nSize = sizeof(format),
                                    .nVersion = 1,
                                    .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER,
                                    .cColorBits = 32};
    HDC surface = GetDC(create_window());

    SetPixelFormat(surface, ChoosePixelFormat(surface, &format), &format);
    wglMakeCurrent(surface, wglCreateContext(surface));
    ok(wglGetCurrentContext() != NULL, "cannot create an OpenGL context: error %lu\n", GetLastError());
    return wglGetCurrentContext();
}

unsigned int create_gl_buffer(size_t size)
{
    GLuint buffer;

    GL(PFNGLGENBUFFERSPROC, glGenBuffers)(1, &buffer);
    GL(PFNGLBINDBUFFERPROC, glBindBuffer)(GL_ARRAY_BUFFER, buffer);
    GL(PFNGLBUFFERDATAPROC, glBufferData)(GL_ARRAY_BUFFER, (GLsizeiptr)size, NULL, GL_DYNAMIC_DRAW);
    return buffer;
}

static void test_buffer(void)
{
    uint64_t values[256] = {0}, step = STEP, wrong = 0;
    CUgraphicsResource resource = NULL;
    CUdeviceptr address = 0;
    size_t size = 0;
    GLuint buffer = create_gl_buffer(sizeof(values));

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
    static uint32_t pixels[PAINTED_SIDE * PAINTED_SIDE];
    CUgraphicsResource resource = NULL;
    CUarray array = NULL;
    CUsurfObject surface;
    GLuint texture;

    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, PAINTED_SIDE, PAINTED_SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 pixels);
    CHECK(cuGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D,
                                    CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST));
    CHECK(cuGraphicsMapResources(1, &resource, NULL));
    CHECK(cuGraphicsSubResourceGetMappedArray(&array, resource, 0, 0));
    surface = create_surface(array);
    paint(surface, PAINTED_SIDE, PAINTED_SIDE);
    CHECK(cuGraphicsUnmapResources(1, &resource, NULL));
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    ok(is_painted(pixels), "wrong pixels in the texture\n");
    CHECK(cuSurfObjectDestroy(surface));
    CHECK(cuGraphicsUnregisterResource(resource));
}

START_TEST(opengl)
{
    CUdevice device = -1;

    if (!start_opengl() || !start_cuda() || !need_gpu("sharing with OpenGL")) return;
    trace("renderer: %s\n", glGetString(GL_RENDERER));
    CHECK(cuWGLGetDevice(&device, NULL));
    ok(!device, "got device %d\n", device);
    test_runtime_adapter("cudaWGLGetDevice", NULL, 0);
    test_buffer();
    test_texture();
}
