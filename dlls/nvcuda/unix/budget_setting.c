/* Reads NVCUDA_PINNED_LIMIT. */

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "budget.h"

/* strtod() would follow the locale, and accept signs, exponents and "inf". */
static const char *read_number(const char *text, long double *number)
{
    long double scale = 1;
    bool has_digit = false, in_fraction = false;

    for (*number = 0; isdigit((unsigned char)*text) || (*text == '.' && !in_fraction); text++)
    {
        if (*text == '.')
        {
            in_fraction = true;
            continue;
        }
        *number = *number * 10 + (*text - '0');
        if (in_fraction) scale *= 10;
        has_digit = true;
    }
    *number /= scale;
    return has_digit ? text + strspn(text, " \t") : NULL;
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
    long double number;
    const char *unit = read_number(text, &number);

    if (!strcasecmp(text, "none"))
        number = NO_BUDGET;
    else if (unit && !strcmp(unit, "%") && number <= 100)
        number = number * memory / 100;
    else if (!unit || !unit_size(unit) || (number *= unit_size(unit)) >= NO_BUDGET)
        return false;
    *bytes = (uint64_t)number;
    return true;
}
