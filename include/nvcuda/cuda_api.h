/* NVIDIA's driver API with every entry point under its exported name: here cuMemAlloc is the legacy
 * 32-bit function, not a macro for cuMemAlloc_v2. */

#ifndef NVCUDA_CUDA_API_H
#define NVCUDA_CUDA_API_H

#define __CUDA_API_VERSION_INTERNAL

typedef struct ID3D10Device ID3D10Device;
typedef struct ID3D10Resource ID3D10Resource;
typedef struct ID3D11Device ID3D11Device;
typedef struct ID3D11Resource ID3D11Resource;
typedef struct IDXGIAdapter IDXGIAdapter;
typedef struct IDirect3DDevice9 IDirect3DDevice9;
typedef struct IDirect3DResource9 IDirect3DResource9;
typedef struct IDirect3DVertexBuffer9 IDirect3DVertexBuffer9;
#ifndef _WIN32
typedef void *HGPUNV;
#endif

#include <cuda.h>
#include <cudaD3D10.h>
#include <cudaD3D11.h>
#include <cudaD3D9.h>
#include <cudaGL.h>
#include <cudaProfiler.h>

#endif
