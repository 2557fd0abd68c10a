/* The tests of the program "m_workload". */

#include "wine/test.h"

#define TESTS(X) X(memory_test) X(worker) X(regions) X(whole_copies) X(refine)
#define DECLARE(name) START_TEST(name);
#define LIST(name) {#name, func_##name},

TESTS(DECLARE)

const struct test winetest_testlist[] = {TESTS(LIST){NULL, NULL}};
