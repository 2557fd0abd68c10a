/* What the graphics tests share. They need an X display. */

#ifndef NVCUDA_TESTS_GRAPHICS_H
#define NVCUDA_TESTS_GRAPHICS_H

#define COBJMACROS
#include "common.h"

#define VENDOR_NVIDIA 0x10de

HWND create_window(void);
uint64_t cuda_luid(CUdevice device);
ULONG references(void *object);

/* opengl.c */
#define GL(type, name) ((type)(void *)wglGetProcAddress(#name))
bool start_opengl(void);
/* The new buffer is left bound. */
unsigned int create_gl_buffer(size_t size);

/* paint.c */
#define PAINTED_SIDE 64
CUsurfObject create_surface(CUarray array);
/* The width is a multiple of that side. */
void paint(CUsurfObject surface, unsigned int width, unsigned int height);
/* For a square of that side. */
bool is_painted(const uint32_t *pixels);

/* runtime.c */
void test_runtime_device(int version, void *direct3d, CUdevice expected);
void test_runtime_adapter(const char *function, const void *adapter, CUdevice expected);
void test_runtime_buffer(unsigned int buffer);

#endif
