/* A kernel's printf goes to the program's standard output, wherever that points. */

#include <fcntl.h>
#include <unistd.h>

#include "common.h"

#ifdef _WIN32
#define pipe(ends) _pipe(ends, 4096, O_TEXT)
#endif

/* printf("kernel %u\n", number) */
static const char print_ptx[] =
    ".version 6.3\n.target sm_52\n.address_size 64\n"
    ".extern .func (.param .b32 result) vprintf(.param .b64 format, .param .b64 values);\n"
    ".global .b8 text[11] = {107, 101, 114, 110, 101, 108, 32, 37, 117, 10, 0};\n"
    ".visible .entry print(.param .u32 number)\n{\n"
    "    .local .align 8 .b32 list[2];\n    .reg .b32 %number;\n    .reg .b64 %address;\n"
    "    ld.param.u32 %number, [number];\n    st.local.u32 [list], %number;\n    {\n"
    "        .param .b64 format;\n        .param .b64 values;\n        .param .b32 result;\n"
    "        cvta.global.u64 %address, text;\n        st.param.b64 [format], %address;\n"
    "        cvta.local.u64 %address, list;\n        st.param.b64 [values], %address;\n"
    "        call.uni (result), vprintf, (format, values);\n    }\n    ret;\n}\n";

static CUfunction print;

/* Checks would print too, so it only returns its result. */
static CUresult launch(unsigned int number)
{
    return cuLaunchKernel(print, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&number}, NULL);
}

static CUresult print_between_lines(void)
{
    CUresult result;

    printf("before\n");
    result = launch(1) | launch(2) | cuCtxSynchronize();
    printf("after\n");
    return result;
}

static void print_from_callback(UNUSED void *data)
{
    printf("callback\n");
}

static CUresult print_before_callback(void)
{
    return launch(3) | cuLaunchHostFunc(NULL, print_from_callback, NULL) | cuCtxSynchronize();
}

static CUresult print_much(void)
{
    CUresult result = CUDA_SUCCESS;

    for (unsigned int i = 0; i < 2000; i++) result |= launch(i);
    return result | cuCtxSynchronize();
}

/* Closes the target. */
static void run_redirected(int target, CUresult (*action)(void))
{
    int saved = dup(STDOUT_FILENO);
    CUresult result;

    fflush(stdout);
    dup2(target, STDOUT_FILENO);
    close(target);
    result = action();
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    CHECK(result);
}

/* Closes the source. */
static const char *read_all(int source)
{
    static char text[32768];
    size_t length = 0;

    for (ssize_t got; (got = read(source, text + length, sizeof(text) - 1 - length)) > 0;) length += got;
    text[length] = 0;
    close(source);
    return text;
}

static const char *printed_to_file(CUresult (*action)(void))
{
    run_redirected(open("printed.txt", O_WRONLY | O_CREAT | O_TRUNC, 0600), action);
    return read_all(open("printed.txt", O_RDONLY));
}

static void expect_text(const char *what, const char *text, const char *expected)
{
    ok(!strcmp(text, expected), "%s got \"%.200s\"\n", what, text);
}

START_TEST(output)
{
    static const char between_lines[] = "before\nkernel 1\nkernel 2\nafter\n";
    static char much[32768];
    CUmodule module = NULL;
    int ends[2];

    if (!start_cuda()) return;
    CHECK(cuModuleLoadData(&module, print_ptx));
    CHECK(cuModuleGetFunction(&print, module, "print"));

    expect_text("a file", printed_to_file(print_between_lines), between_lines);
    ok(!pipe(ends), "cannot make a pipe\n");
    run_redirected(ends[1], print_between_lines);
    expect_text("a pipe", read_all(ends[0]), between_lines);
    observe("printed around a callback = %s", printed_to_file(print_before_callback));
    for (size_t i = 0, length = 0; i < 2000; i++) length += sprintf(much + length, "kernel %zu\n", i);
    expect_text("many launches", printed_to_file(print_much), much);
}
