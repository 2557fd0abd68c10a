/* main() for a test program, with the command line, summary and exit code that winetest expects. */

#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "wine/test.h"

static atomic_int executed, failures, skipped;
static int main_argc;
static char **main_argv;

static void report(const char *file, int line, const char *label, const char *format, va_list args)
{
    const char *slash = strrchr(file, '/');
    char text[2048];

    vsnprintf(text, sizeof(text), format, args);
    printf("%s:%d: %s%s", slash ? slash + 1 : file, line, label, text);
    fflush(stdout);
}

int winetest_check(const char *file, int line, int passed, const char *format, ...)
{
    va_list args;

    executed++;
    if (passed) return 1;
    failures++;
    va_start(args, format);
    report(file, line, "Test failed: ", format, args);
    va_end(args);
    return 0;
}

void winetest_note(const char *file, int line, int is_skip, const char *format, ...)
{
    va_list args;

    skipped += is_skip;
    va_start(args, format);
    report(file, line, is_skip ? "Tests skipped: " : "", format, args);
    va_end(args);
}

int winetest_get_mainargs(char ***argv)
{
    *argv = main_argv;
    return main_argc;
}

int winetest_get_failures(void)
{
    return failures;
}

static int run(const struct test *test)
{
    test->func();
    printf("%04x:%s: %d tests executed (0 marked as todo, 0 as flaky, %d %s), %d skipped.\n",
           (unsigned int)getpid(), test->name, executed, failures, failures == 1 ? "failure" : "failures",
           skipped);
    fflush(stdout);
    return failures < 255 ? failures : 255;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    int listing = !strcmp(name, "--list");
    const struct test *test;

    main_argc = argc;
    main_argv = argv;
    for (test = winetest_testlist; test->name; test++)
        if (!strcmp(test->name, name)) return run(test);

    if (!listing) printf("Usage: %s test_name\n\n", argv[0]);
    printf("Valid test names:\n");
    for (test = winetest_testlist; test->name; test++) printf("    %s\n", test->name);
    return !listing;
}
