/* The image parser, on the images that NVIDIA's tools made for the tests. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pe/images/image.h"
#include "unit.h"

static const struct
{
    const char *path;
    enum image_kind kind;
    const char *targets;
} samples[] = {
    {"obj/images/kernels.ptx", IMAGE_PTX, "52/63 "},
    {"obj/images/sm_75.cubin", IMAGE_CUBIN, "75/0 "},
    {"obj/images/sm_120.cubin", IMAGE_CUBIN, "120/0 "},
    {"obj/images/sm_90.caller", IMAGE_CUBIN, "90/0 "},
    {"obj/images/kernels.fatbin", IMAGE_FATBIN, "75/63 80/0 90/0 "},
};

static char bytes[1 << 16];

static size_t read_sample(int index)
{
    FILE *file = fopen(samples[index].path, "rb");
    size_t size = file ? fread(bytes, 1, sizeof(bytes), file) : 0;

    ck_assert(size && !fclose(file));
    return size;
}

START_TEST(a_whole_image_gives_its_kind_size_and_targets)
{
    size_t size = read_sample(_i);
    struct image_info info = examine_image(bytes, sizeof(bytes));
    char targets[256] = "";

    for (size_t i = 0; i < info.target_count; i++)
        sprintf(targets + strlen(targets), "%u/%u ", info.targets[i].architecture,
                info.targets[i].ptx_version);
    ck_assert_str_eq(targets, samples[_i].targets);
    ck_assert_uint_eq(info.size, size);
    ck_assert(info.kind == samples[_i].kind && !info.truncated && !info.damaged && !*info.foreign_note);
}
END_TEST

START_TEST(every_cut_of_a_binary_is_noticed)
{
    for (size_t size = read_sample(_i) - 1; size >= 4; size--)
    {
        void *exact = memcpy(malloc(size), bytes, size); /* so that AddressSanitizer sees an overrun */

        if (!examine_image(exact, size).truncated) ck_abort_msg("a cut at %zu went unnoticed", size);
        free(exact);
    }
}
END_TEST

/* What ptxas of CUDA 12.9 and of CUDA 13 changes for sm_90a and sm_100a. */
START_TEST(a_cubin_for_one_gpu_keeps_its_suffix)
{
    size_t size = read_sample(2);
    char *attribute = memmem(bytes, size, "\x02\x09\x00\x00\x02", 5);

    ck_assert(attribute && !examine_image(bytes, size).targets->variant);
    if (_i == 0) attribute[2] = 1;
    if (_i == 1) bytes[48] |= 8;
    if (_i == 2)
    {
        bytes[8] = 7;
        bytes[48] = 120;
        bytes[49] = 0x0d;
    }
    ck_assert(examine_image(bytes, size).targets->variant == 'a');
    ck_assert_uint_eq(examine_image(bytes, size).targets->architecture, 120);
}
END_TEST

START_TEST(comments_hide_nothing_and_fake_nothing)
{
    static const char ptx[] =
        "// .version 1.0 {\r\n/* .target sm_10 */ .version\t8.7\r\n.target sm_90a, debug\r\n.entry k() {";
    struct image_info info = examine_image(ptx, sizeof(ptx));

    ck_assert(info.targets[0].architecture == 90 && info.targets[0].ptx_version == 87 && info.truncated);
    ck_assert_int_eq(examine_image("see .version 8.7", 16).kind, IMAGE_UNKNOWN);
}
END_TEST

static const struct
{
    struct image_target target;
    unsigned int gpu;
    bool fits;
} fittings[] = {
    {{.architecture = 75}, 75, true},
    {{.architecture = 80}, 86, true},
    {{.architecture = 86}, 80, false},
    {{.architecture = 75}, 90, false},
    {{.architecture = 75, .ptx_version = 63}, 120, true},
    {{.architecture = 120, .ptx_version = 90}, 90, false},
    {{.architecture = 90, .variant = 'a'}, 90, true},
    {{.architecture = 90, .ptx_version = 80, .variant = 'a'}, 100, false},
    {{.architecture = 100, .variant = 'a'}, 103, false},
    {{.architecture = 100, .ptx_version = 88, .variant = 'f'}, 103, true},
    {{.architecture = 100, .ptx_version = 88, .variant = 'f'}, 120, false},
};

START_TEST(code_fits_the_gpus_that_nvidia_documents)
{
    ck_assert(fits_gpu(&fittings[_i].target, fittings[_i].gpu) == fittings[_i].fits);
}
END_TEST

START_TEST(only_a_gpu_with_no_machine_code_needs_compiling)
{
    struct image_info info = examine_image(bytes, read_sample(ARRAY_SIZE(samples) - 1));

    ck_assert(needs_compiling(&info, 75) && needs_compiling(&info, 120));
    ck_assert(!needs_compiling(&info, 86) && !needs_compiling(&info, 90) && !needs_compiling(&info, 70));
}
END_TEST

void add_image_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_whole_image_gives_its_kind_size_and_targets, 0, ARRAY_SIZE(samples));
    tcase_add_loop_test(tests, every_cut_of_a_binary_is_noticed, 1, ARRAY_SIZE(samples));
    tcase_add_loop_test(tests, code_fits_the_gpus_that_nvidia_documents, 0, ARRAY_SIZE(fittings));
    tcase_add_loop_test(tests, a_cubin_for_one_gpu_keeps_its_suffix, 0, 3);
    tcase_add_test(tests, only_a_gpu_with_no_machine_code_needs_compiling);
    tcase_add_test(tests, comments_hide_nothing_and_fake_nothing);
}
