/* The subtests. */

#include "common.h"

void func_nvoptix_cache(void);
void func_nvoptix_leaks(void);
void func_nvoptix_log(void);
void func_nvoptix_table(void);

const struct test winetest_testlist[] = {
    {"nvoptix_cache", func_nvoptix_cache},
    {"nvoptix_leaks", func_nvoptix_leaks},
    {"nvoptix_log", func_nvoptix_log},
    {"nvoptix_table", func_nvoptix_table},
    {NULL, NULL},
};
