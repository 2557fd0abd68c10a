/* The subtests. */

#include "common.h"

void func_nvcuvid_decode(void);
void func_nvcuvid_jpeg(void);
void func_nvcuvid_leaks(void);
void func_nvcuvid_source(void);

const struct test winetest_testlist[] = {
    {"nvcuvid_decode", func_nvcuvid_decode},
    {"nvcuvid_jpeg", func_nvcuvid_jpeg},
    {"nvcuvid_leaks", func_nvcuvid_leaks},
    {"nvcuvid_source", func_nvcuvid_source},
    {NULL, NULL},
};
