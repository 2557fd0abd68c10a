/* Reads NVCUDA_PINNED_LIMIT. */

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "budget.h"

/* Digits beyond this many decimals change no size by a byte. */
#define MAX_DIVISOR 10000000000000ull

/* A decimal fraction in integers, since the program controls floating-point precision and exceptions. */
struct number
{
    unsigned __int128 digits;
    uint64_t divisor;
};

static const char *read_number(const char *text, struct number *number)
{
    bool has_digit = false, in_fraction = false;

    *number = (struct number){0, 1};
    for (; isdigit((unsigned char)*text) || (*text == '.' && !in_fraction); text++)
    {
        in_fraction |= *text == '.';
        has_digit |= *text != '.';
        if (*text == '.' || number->divisor == MAX_DIVISOR) continue;
        number->digits = number->digits * 10 + (*text - '0');
        if (in_fraction) number->divisor *= 10;
        if (number->digits / number->divisor >= NO_BUDGET) return NULL;
    }
    return has_digit ? text + strspn(text, " \t") : NULL;
}

static unsigned __int128 multiply(struct number number, uint64_t factor)
{
    return number.digits / number.divisor * factor + number.digits % number.divisor * factor / number.divisor;
}

/* Zero for an unknown unit. G, GB and GiB all mean 1024 MiB, as in Slurm and Docker. */
static uint64_t unit_size(const char *unit)
{
    static const char prefixes[] = "kmgt";
    const char *prefix;

    if (!*unit || !strcasecmp(unit, "b")) return 1;
    if (!(prefix = strchr(prefixes, *unit | 0x20))) return 0;
    if (unit[1] && strcasecmp(unit + 1, "b") != 0 && strcasecmp(unit + 1, "ib") != 0) return 0;
    return 1024ull << 10 * (prefix - prefixes);
}

bool parse_budget(const char *text, uint64_t memory, uint64_t *bytes)
{
    struct number number;
    const char *unit = read_number(text, &number);
    unsigned __int128 size;

    if (!strcasecmp(text, "none"))
        size = NO_BUDGET;
    else if (unit && !strcmp(unit, "%") && number.digits <= 100 * number.divisor)
        size = multiply(number, memory) / 100;
    else if (!unit || !unit_size(unit) || (size = multiply(number, unit_size(unit))) >= NO_BUDGET)
        return false;
    *bytes = (uint64_t)size;
    return true;
}
