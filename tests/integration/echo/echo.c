/* The Windows half of the echo test; see echo.h. */

#include "wine/test.h"

#include "echo.h"

void check_echo(const char *name, int index, int result)
{
    if (result >= ECHO_WRONG_ARGUMENT(0))
        ok(0, "%s: argument %d changed on the way\n", name, result - ECHO_WRONG_ARGUMENT(0));
    else
        ok(result == ECHO_INTACT(index), "%s returned %#x, not the driver's %#x\n", name, result,
           ECHO_INTACT(index));
}

void check_result(const char *name, bool is_intact)
{
    ok(is_intact, "%s: the result changed on the way\n", name);
}

START_TEST(echo)
{
    call_every_forwarded_function(open_library(echo_dll));
}

const struct test winetest_testlist[] = {{"echo", func_echo}, {NULL, NULL}};
