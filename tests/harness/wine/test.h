/* The part of Wine's test framework that our tests use, for Windows and Linux alike. */

#ifndef NVCUDA_WINE_TEST_H
#define NVCUDA_WINE_TEST_H

#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
#endif

/* mingw's plain printf means Microsoft's formats. */
#ifndef __clang__
#define WINETEST_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(_WIN32)
#define WINETEST_PRINTF(string, first)
#else
#define WINETEST_PRINTF(string, first) __attribute__((format(printf, string, first)))
#endif

struct test
{
    const char *name;
    void (*func)(void);
};

/* Ends with a null name. */
extern const struct test winetest_testlist[];

int winetest_check(const char *file, int line, int passed, const char *format, ...) WINETEST_PRINTF(4, 5);
void winetest_note(const char *file, int line, int is_skip, const char *format, ...) WINETEST_PRINTF(4, 5);
int winetest_get_mainargs(char ***argv);
int winetest_get_failures(void);

#define START_TEST(name) void func_##name(void)
#define ok(condition, ...) winetest_check(__FILE__, __LINE__, !!(condition), __VA_ARGS__)
#define skip(...) winetest_note(__FILE__, __LINE__, 1, __VA_ARGS__)
#define trace(...) winetest_note(__FILE__, __LINE__, 0, __VA_ARGS__)

#endif
