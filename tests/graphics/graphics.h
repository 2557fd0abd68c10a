/* What the graphics tests share. They need an X display. */

#ifndef NVCUDA_TESTS_GRAPHICS_H
#define NVCUDA_TESTS_GRAPHICS_H

#define COBJMACROS
#include "common.h"

#define VENDOR_NVIDIA 0x10de

HWND create_window(void);
uint64_t cuda_luid(CUdevice device);

#endif
