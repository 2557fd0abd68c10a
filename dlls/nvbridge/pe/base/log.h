/* The nvcuda debug channel. */

#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __clang__
#define PRINTF_LIKE(string, first)
#else
#define PRINTF_LIKE(string, first) __attribute__((format(gnu_printf, string, first)))
#endif

/* In Wine's order. */
enum debug_class
{
    DEBUG_FIXME,
    DEBUG_ERR,
    DEBUG_WARN,
    DEBUG_TRACE
};

/* A line that is cut when full, since Wine aborts on one of more than 1020 bytes. */
struct line
{
    size_t length;
    char text[880];
};

void line_add(struct line *line, const char *format, ...) PRINTF_LIKE(2, 3);
void line_add_list(struct line *line, const char *format, va_list args);
/* Adds a program's string, quoted and escaped so that it stays on one line. */
void line_add_string(struct line *line, const char *string);
const char *quoted(struct line *storage, const char *string);
/* Use these instead of %f and %g, whose decimal point follows the program's locale. */
void line_add_real(struct line *line, double value);
const char *quotient(struct line *storage, uint64_t dividend, uint64_t divisor, int decimals);

bool debug_is_on(enum debug_class cls);
void debug_log(enum debug_class cls, const char *function, const char *format, ...) PRINTF_LIKE(3, 4);
void debug_log_always(const char *function, const char *format, ...) PRINTF_LIKE(2, 3);
void debug_write_plain(const struct line *line);

#define ERR(...) debug_log(DEBUG_ERR, __func__, __VA_ARGS__)
/* Says why there is no GPU, or why all later calls fail. Ignores WINEDEBUG, which launchers set to -all. */
#define ERR_ALWAYS(...) debug_log_always(__func__, __VA_ARGS__)
#define ONCE(statement)                                                                                      \
    do                                                                                                       \
    {                                                                                                        \
        static volatile int is_done;                                                                         \
        if (!__atomic_exchange_n(&is_done, 1, __ATOMIC_RELAXED)) (statement);                                \
    } while (0)
#define FIXME(...) debug_log(DEBUG_FIXME, __func__, __VA_ARGS__)
#define WARN(...) debug_log(DEBUG_WARN, __func__, __VA_ARGS__)
#define debugstr(string) quoted(&(struct line){0}, string)
#define debugstr_quotient(dividend, divisor, decimals)                                                       \
    quotient(&(struct line){0}, dividend, divisor, decimals)
