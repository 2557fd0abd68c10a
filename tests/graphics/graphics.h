/* What the graphics tests share. They need an X display. */

#ifndef NVCUDA_TESTS_GRAPHICS_H
#define NVCUDA_TESTS_GRAPHICS_H

#define COBJMACROS
#include "common.h"

#define VENDOR_NVIDIA 0x10de

HWND create_window(void);
uint64_t cuda_luid(CUdevice device);
ULONG references(void *object);

/* runtime.c */
void test_runtime_device(int version, void *direct3d, CUdevice expected);
void test_runtime_adapter(const char *function, const void *adapter, CUdevice expected);
void test_runtime_buffer(unsigned int buffer);

#endif
