/* The generator's input: the API, and the PFN_<name>_v<version> types that date each entry point. */

#include "nvcuda/cuda_api.h"

#include <cudaD3D10Typedefs.h>
#include <cudaD3D11Typedefs.h>
#include <cudaD3D9Typedefs.h>
#include <cudaGLTypedefs.h>
#include <cudaProfilerTypedefs.h>
#include <cudaTypedefs.h>
