/* The Windows half of the echo test; see echo.h. */

#include "wine/test.h"

#include "echo.h"

void check_echo(const char *name, int index, CUresult result)
{
    if (result >= ECHO_WRONG_ARGUMENT(0))
        ok(0, "%s: argument %d changed on the way\n", name, result - ECHO_WRONG_ARGUMENT(0));
    else
        ok(result == ECHO_INTACT(index), "%s returned %#x, not the driver's %#x\n", name, result,
           ECHO_INTACT(index));
}

START_TEST(echo)
{
    void *nvcuda = load_driver();

    ok(nvcuda != NULL, "cannot load nvcuda.dll: error %lu\n", GetLastError());
    if (nvcuda) call_every_forwarded_export();
}

const struct test winetest_testlist[] = {{"echo", func_echo}, {NULL, NULL}};
