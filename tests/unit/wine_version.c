/* What each version of Wine is asked for. */

#include "base/wine_version.h"
#include "unit.h"

START_TEST(loading_by_name_starts_with_11_2)
{
    ck_assert(!loads_by_name("8.0") && !loads_by_name("10.20") && !loads_by_name("11.0") &&
              !loads_by_name("11.0-rc3") && !loads_by_name("11.1") && !loads_by_name(""));
    ck_assert(loads_by_name("11.2") && loads_by_name("11.13") && loads_by_name("12.0"));
}
END_TEST

void add_wine_version_tests(TCase *tests)
{
    tcase_add_test(tests, loading_by_name_starts_with_11_2);
}
