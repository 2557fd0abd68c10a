/* Variables that a program sets on itself before cuInit. Each case needs a process of its own. */

#include "common.h"

#ifdef _WIN32
#define LOG_SETTING "c:\\WINDOWS\\nvcuda test.log"
#else
#define LOG_SETTING "nvcuda test.log"
#endif

static void hide_devices(void)
{
    set_variable("CUDA_VISIBLE_DEVICES", "-1");
    EXPECT(CUDA_ERROR_NO_DEVICE, cuInit(0));
}

static void hide_devices_after_loading(void)
{
    int version;

    CHECK(cuDriverGetVersion(&version));
    hide_devices();
}

static void expect_loading_mode(CUmoduleLoadingMode expected)
{
    CUmoduleLoadingMode mode = 0;

    if (!start_cuda() || !need_version(12020, "lazy loading by default")) return;
    CHECK(cuModuleGetLoadingMode(&mode));
    ok(mode == expected, "got mode %d, expected %d\n", mode, expected);
}

static void inherit_variable(void)
{
    expect_loading_mode(CU_MODULE_EAGER_LOADING);
}

static void remove_variable(void)
{
    set_variable("CUDA_MODULE_LOADING", NULL);
    expect_loading_mode(CU_MODULE_LAZY_LOADING);
}

static void set_path_variable(void)
{
    set_variable("CUDA_LOG_FILE", LOG_SETTING);
    if (!start_cuda() || !need_version(12090, "CUDA_LOG_FILE")) return;
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuMemAlloc_v2(NULL, 0));
    ok(file_has_content(LOG_SETTING), "the driver wrote no log\n");
    remove(LOG_SETTING);
}

#ifdef _WIN32
static void set_untidily(void)
{
    set_variable("CUDA_MODULE_LOADING", NULL);
    _putenv("cuda_module_loading=EAGER\r");
    expect_loading_mode(CU_MODULE_EAGER_LOADING);
}
#endif

START_TEST(environment)
{
    static void (*const cases[])(void) = {
        hide_devices, hide_devices_after_loading, inherit_variable, remove_variable, set_path_variable,
#ifdef _WIN32
        set_untidily,
#endif
    };

    if (child_arguments())
    {
        cases[child_arguments()[1][0] - 'a']();
        return;
    }
    set_variable("CUDA_MODULE_LOADING", "EAGER");
    if (!start_cuda()) return;
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) finish_child(start_child("case", (char[]){'a' + i, 0}));
}
