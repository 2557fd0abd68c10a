/* The nvcuda debug channel, on ntdll's exports: Wine's debug.h does not mix with mingw's headers. */

#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "log.h"
#include "wine_imports.h"

#define MAX_STRING 400

static struct wine_debug_channel channel = {0xff, "nvcuda"};

void line_add_list(struct line *line, const char *format, va_list args)
{
    size_t room = sizeof(line->text) - line->length;
    int length = vsnprintf(line->text + line->length, room, format, args);

    if (length > 0) line->length += min((size_t)length, room - 1);
}

void line_add(struct line *line, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    line_add_list(line, format, args);
    va_end(args);
}

void line_add_string(struct line *line, const char *string)
{
    size_t end = line->length + MAX_STRING;

    if (IsBadStringPtrA(string, MAX_STRING))
    {
        line_add(line, "%#zx", (size_t)string);
        return;
    }
    line_add(line, "\"");
    for (size_t i = 0; *string && i < MAX_STRING - 1 && line->length < end; i++)
    {
        unsigned char c = *string++;

        if (c == '"' || c == '\\')
            line_add(line, "\\%c", c);
        else
            line_add(line, c < ' ' || c > '~' ? "\\x%02x" : "%c", c);
    }
    line_add(line, *string ? "\"..." : "\"");
}

const char *quoted(struct line *storage, const char *string)
{
    line_add_string(storage, string);
    return storage->text;
}

void line_add_real(struct line *line, double value)
{
    char text[32], *point;

    snprintf(text, sizeof(text), "%.9g", value);
    if ((point = strpbrk(text, localeconv()->decimal_point))) *point = '.';
    line_add(line, "%s", text);
}

const char *quotient(struct line *storage, uint64_t dividend, uint64_t divisor, int decimals)
{
    uint64_t scale = 1, fraction;

    for (int i = 0; i < decimals; i++) scale *= 10;
    fraction = (dividend % divisor * scale + divisor / 2) / divisor;
    line_add(storage, "%llu.%0*llu", dividend / divisor + fraction / scale, decimals, fraction % scale);
    return storage->text;
}

bool debug_is_on(enum debug_class cls)
{
    return __wine_dbg_get_channel_flags(&channel) & (1 << cls);
}

/* Wine collects each thread's output and writes it whole at the newline. */
void debug_write_plain(const struct line *line)
{
    __wine_dbg_output(line->text);
    __wine_dbg_output("\n");
}

void debug_log(enum debug_class cls, const char *function, const char *format, ...)
{
    struct line line = {0};
    va_list args;

    if (!debug_is_on(cls)) return;
    va_start(args, format);
    line_add_list(&line, format, args);
    va_end(args);
    __wine_dbg_header(cls, &channel, function);
    debug_write_plain(&line);
}

void debug_log_always(const char *function, const char *format, ...)
{
    struct line line = {0};
    va_list args;

    /* Wine writes no header for a channel that is off. */
    if (__wine_dbg_header(DEBUG_ERR, &channel, function) < 0)
        line_add(&line, "%04lx:err:%s:%s ", GetCurrentThreadId(), channel.name, function);
    va_start(args, format);
    line_add_list(&line, format, args);
    va_end(args);
    debug_write_plain(&line);
}
