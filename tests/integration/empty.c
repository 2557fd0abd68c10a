/* Calls every export with seeded mixes of NULL, zero and zeroed memory, and observes the results. */

#include "common.h"

#include "export_list.h"

#define ROUNDS 12
#define MAX_ARGUMENTS 16

typedef CUresult (*any_function)(void *, ...);

static bool coin(void)
{
    static uint64_t state = 55011;

    return (state = state * 6364136223846793005 + 1442695040888963407) >> 63;
}

/* No driver succeeds without a place for its output. */
static bool gets_memory(char kind, int round, bool succeeds)
{
    if (kind == 's' || (kind == 'o' && succeeds)) return true;
    return kind != 'n' && round && coin();
}

static CUresult call(const struct listed_export *export, int round, bool succeeds)
{
    static uint64_t memory[MAX_ARGUMENTS][128];
    void *a[MAX_ARGUMENTS] = {0};

    memset(memory, 0, sizeof(memory));
    for (size_t i = 0; export->arguments[i]; i++)
        if (gets_memory(export->arguments[i], round, succeeds)) a[i] = memory[i];
    return ((any_function)find_export(export->name))(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8],
                                                     a[9], a[10], a[11], a[12], a[13], a[14], a[15]);
}

START_TEST(empty)
{
    bool succeeds = !cuInit(0);

    for (const struct listed_export *export = export_list; export->name; export ++)
    {
        char results[ROUNDS * 8] = "";

        /* We build these from the driver's outputs, which this driver does not write. */
        if (succeeds && is_windows_only(export->name)) continue;
        for (int round = 0; round < ROUNDS; round++)
            sprintf(results + strlen(results), " %d", call(export, round, succeeds));
        observe("%s =%s", export->name, results);
    }
}

const struct test winetest_testlist[] = {{"empty", func_empty}, {NULL, NULL}};
