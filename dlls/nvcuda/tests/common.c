/* Start-up and skips. */

#include "common.h"

bool on_test_driver;
int driver_version;
CUcontext context;

bool start_cuda(void)
{
    CUresult result = cuInit(0);
    char name[256] = "";

    if (result == CUDA_ERROR_NO_DEVICE)
    {
        skip("no CUDA device\n");
        return false;
    }
    CHECK(result);
    CHECK(cuDriverGetVersion(&driver_version));
    CHECK(cuDeviceGetName(name, sizeof(name), 0));
    on_test_driver = !strncmp(name, "Test driver", 11);
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    CHECK(cuCtxSetCurrent(context));
    return context;
}

bool need_gpu(const char *what)
{
    if (on_test_driver) skip("%s: the test driver has no GPU for it\n", what);
    return !on_test_driver;
}

bool need_test_driver(const char *what)
{
    if (!on_test_driver) skip("%s: only the test driver does that on demand\n", what);
    return on_test_driver;
}

bool need_version(int version, const char *what)
{
    if (driver_version < version)
        skip("%s: needs CUDA %d, and the driver has %d\n", what, version, driver_version);
    return driver_version >= version;
}

bool is_windows_only(const char *symbol)
{
    return strstr(symbol, "D3D") || strstr(symbol, "WGL") || !strcmp(symbol, "cuDeviceGetLuid");
}
