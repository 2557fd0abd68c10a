/* The unix half of handing over CUDA_* variables. */

#include <stdlib.h>

#include "unit.h"
#include "unix/unix_private.h"

START_TEST(cuda_variables_follow_and_others_stay)
{
    const char *const wanted[] = {"CUDA_AB=new=er", "CUDA_KEPT=1",
                                  "CUDA_EMPTY=", "CUDA_INJECTION64_PATH=C:\\tool.dll", NULL};
    const char *kept;

    setenv("CUDA_A", "gone", 1);
    setenv("CUDA_AB", "new", 1);
    setenv("CUDA_ABC", "gone", 1);
    setenv("CUDA_KEPT", "1", 1);
    setenv("CUDA_INJECTION64_PATH", "tool.so", 1);
    setenv("OTHER", "stays", 1);
    kept = getenv("CUDA_KEPT");
    service_sync_environment(&(struct sync_environment_params){"CUDA_", "CUDA_INJECTION", wanted});
    ck_assert(!getenv("CUDA_A") && !getenv("CUDA_ABC") && getenv("CUDA_KEPT") == kept);
    ck_assert_pstr_eq(getenv("CUDA_AB"), "new=er");
    ck_assert_pstr_eq(getenv("CUDA_EMPTY"), "");
    ck_assert_pstr_eq(getenv("CUDA_INJECTION64_PATH"), "tool.so");
    ck_assert_pstr_eq(getenv("OTHER"), "stays");
}
END_TEST

void add_environment_tests(TCase *tests)
{
    tcase_add_test(tests, cuda_variables_follow_and_others_stay);
}
