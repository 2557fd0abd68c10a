/* The subtests. With Wine's own wine/test.h, STANDALONE also brings in its main(). */

#define STANDALONE
#include "common.h"

#define SUBTESTS(X)                                                                                          \
    X(callback)                                                                                              \
    X(device)                                                                                                \
    X(empty)                                                                                                 \
    X(environment)                                                                                           \
    X(graph)                                                                                                 \
    X(hook)                                                                                                  \
    X(memory) X(module) X(output) X(page) X(path) X(pinned) X(proc_address) X(shareable) X(table) X(thread)
#define DECLARE(name) void func_##name(void);
#define LIST(name) {#name, func_##name},

SUBTESTS(DECLARE)

const struct test winetest_testlist[] = {SUBTESTS(LIST){NULL, NULL}};
