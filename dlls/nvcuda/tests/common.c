/* See common.h. */

#include "common.h"

bool on_mock_driver;
int driver_version;
CUcontext context;

/* Only a failure counts, so that a subtest which then skips all its work shows as skipped. */
static void set_up(const char *what, CUresult result)
{
    if (result) ok(0, "%s returned %d\n", what, result);
}
#define SET_UP(call) set_up(#call, call)

bool start_cuda(void)
{
    CUresult result = cuInit(0);
    char name[256] = "";

    if (result == CUDA_ERROR_NO_DEVICE)
    {
        skip("no CUDA device\n");
        return false;
    }
    set_up("cuInit", result);
    SET_UP(cuDriverGetVersion(&driver_version));
    SET_UP(cuDeviceGetName(name, sizeof(name), 0));
    on_mock_driver = !strncmp(name, "Mock driver", 11);
    SET_UP(cuDevicePrimaryCtxRetain(&context, 0));
    SET_UP(cuCtxSetCurrent(context));
    return context;
}

bool need_gpu(const char *what)
{
    if (on_mock_driver) skip("%s: the mock driver has no GPU for it\n", what);
    return !on_mock_driver;
}

bool need_mock_driver(const char *what)
{
    if (!on_mock_driver) skip("%s: only the mock driver does that on demand\n", what);
    return on_mock_driver;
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

void wait_for(const atomic_int *counter, int value)
{
    while (*counter < value) sleep_ms(1);
}

char **child_arguments(void)
{
    char **argv;

    return winetest_get_mainargs(&argv) > 2 ? argv + 2 : NULL;
}

void write_file(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");

    ok(file && fwrite(data, 1, size, file) == size, "cannot write %s\n", path);
    if (file) fclose(file);
}

bool file_has_content(const char *path)
{
    FILE *file = fopen(path, "rb");
    bool has_content = file && fgetc(file) != EOF;

    if (file) fclose(file);
    return has_content;
}

intptr_t start_child(const char *role, const char *argument)
{
    char **argv;

    winetest_get_mainargs(&argv);
    return start_self((const char *[]){argv[1], role, argument, NULL});
}

void finish_child(intptr_t child)
{
    int status = wait_for_process(child);

    ok(!status, "the child ended with status %#x\n", status);
}
