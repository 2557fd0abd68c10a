/* Each path argument, with each way that a Windows program spells a path. */

#include "common.h"

static void check_input(const char *path, CUresult expected)
{
    CUlinkState link = NULL;
    CUlibrary library;
    CUmodule module;
    CUresult result;

    result = cuModuleLoad(&module, path);
    ok(result == expected, "cuModuleLoad(%s) returned %d\n", path, result);
    CHECK(cuLinkCreate_v2(0, NULL, NULL, &link));
    result = cuLinkAddFile_v2(link, CU_JIT_INPUT_PTX, path, 0, NULL, NULL);
    ok(!result == !expected, "cuLinkAddFile_v2(%s) returned %d\n", path, result);
    CHECK(cuLinkDestroy(link));
    if (!need_version(12000, "libraries")) return;
    result = cuLibraryLoadFromFile(&library, path, NULL, NULL, 0, NULL, NULL, 0);
    ok(!result == !expected, "cuLibraryLoadFromFile(%s) returned %d\n", path, result);
}

/* The file is then looked for under its plain name. */
static void check_output(const char *path, const char *plain)
{
    CUgraph graph = NULL;

    if (!need_version(11030, "cuGraphDebugDotPrint")) return;
    CHECK(cuGraphCreate(&graph, 0));
    CHECK(cuGraphDebugDotPrint(graph, path, 0));
    ok(file_has_content(plain) && !remove(plain), "no graph in %s\n", path);
    CHECK(cuGraphDestroy(graph));

    if (!need_version(12090, "cuLogsDumpToFile")) return;
    EXPECT(CUDA_ERROR_INVALID_VALUE, cuMemAlloc_v2(NULL, 0)); /* something to log */
    CHECK(cuLogsDumpToFile(NULL, path, 0));
    ok(file_has_content(plain) && !remove(plain), "no log in %s\n", path);
}

static void test_bad_paths(void)
{
    CUgraph graph = NULL;
    CUmodule module;

    check_input("missing.ptx", CUDA_ERROR_FILE_NOT_FOUND);
    check_input("missing/folder/file.ptx", CUDA_ERROR_FILE_NOT_FOUND);
    OBSERVE("empty path", cuModuleLoad(&module, ""));
    OBSERVE("NULL path", cuModuleLoad(&module, NULL));
    if (!need_version(11030, "cuGraphDebugDotPrint")) return;
    CHECK(cuGraphCreate(&graph, 0));
    OBSERVE("output in a missing folder", cuGraphDebugDotPrint(graph, "missing/graph.dot", 0));
    CHECK(cuGraphDestroy(graph));
}

static void test_coredump_path(const char *path)
{
    char stored[1024] = "";
    size_t size = strlen(path) + 1;

    if (!need_version(12010, "core dump attributes")) return;
    CHECK(cuCoredumpSetAttribute(CU_COREDUMP_FILE, (void *)path, &size));
    CHECK(cuCoredumpGetAttribute(CU_COREDUMP_FILE, NULL, &size));
    observe("size of the core dump path = %zu", size);
    size = sizeof(stored);
    CHECK(cuCoredumpGetAttribute(CU_COREDUMP_FILE, stored, &size));
    ok(!strcmp(stored, path), "set %s, got %s\n", path, stored);
    observe("size after reading the core dump path = %zu", size);
    memset(stored, 'x', sizeof(stored));
    size = 4;
    OBSERVE("core dump path into a short buffer", cuCoredumpGetAttribute(CU_COREDUMP_FILE, stored, &size));
    ok(stored[4] == 'x', "wrote past the buffer\n");
}

#ifdef _WIN32
#define FOLDER "C:\\nvcuda test"

static void check_folder(const char *spelling, const char *plain)
{
    char path[1024], plain_path[1024];

    snprintf(plain_path, sizeof(plain_path), "%sKernels.ptx", plain);
    write_file(plain_path, kernels_ptx.data, kernels_ptx.size);
    snprintf(path, sizeof(path), "%skERNELS.PTX", spelling);
    check_input(path, CUDA_SUCCESS);
    remove(plain_path);
    snprintf(path, sizeof(path), "%snew.txt", spelling);
    snprintf(plain_path, sizeof(plain_path), "%snew.txt", plain);
    check_output(path, plain_path);
}

/* Wine's own ANSI file functions stop at MAX_PATH, so the files are made with the wide ones. */
static void test_long_path(void)
{
    WCHAR wide[1024] = L"" FOLDER;
    CUgraph graph = NULL;
    char path[1024];
    FILE *file;

    while (wcslen(wide) < 2 * MAX_PATH)
        CreateDirectoryW(wcscat(wide, L"\\one of several folders with a long name"), NULL);
    snprintf(path, sizeof(path), "\\\\?\\%ls", wcscat(wide, L"\\file"));
    ok((file = _wfopen(wide, L"wb")) && fputs(kernels_ptx.data, file) >= 0 && !fclose(file),
       "cannot write %s\n", path);
    check_input(path, CUDA_SUCCESS);
    check_input(path + 4, CUDA_SUCCESS);
    DeleteFileW(wide);
    if (need_version(11030, "cuGraphDebugDotPrint"))
    {
        CHECK(cuGraphCreate(&graph, 0));
        CHECK(cuGraphDebugDotPrint(graph, path + 4, 0));
        ok(DeleteFileW(wide), "no graph in %s\n", path);
        CHECK(cuGraphDestroy(graph));
    }
    for (*wcsrchr(wide, '\\') = 0; wcslen(wide) > strlen(FOLDER); *wcsrchr(wide, '\\') = 0)
        RemoveDirectoryW(wide);
}

static void test_windows_spellings(void)
{
    char start[MAX_PATH], accented[32] = "", shouted[32] = "";

    GetCurrentDirectoryA(sizeof(start), start);
    CreateDirectoryA(FOLDER, NULL);
    check_folder(FOLDER "\\", FOLDER "\\");
    check_folder("c:/NVCUDA TEST//", FOLDER "\\");
    check_folder("C:\\windows\\..\\nvcuda test\\.\\", FOLDER "\\");

    /* SetCurrentDirectory does not move the Unix working directory. */
    SetCurrentDirectoryA(FOLDER);
    check_folder("", FOLDER "\\");
    check_folder("C:", FOLDER "\\");
    check_folder("\\nvcuda test\\", FOLDER "\\");
    WideCharToMultiByte(CP_ACP, 0, L"donn\u00e9es\\", -1, accented, sizeof(accented), NULL, NULL);
    WideCharToMultiByte(CP_ACP, 0, L"DONN\u00c9ES/", -1, shouted, sizeof(shouted), NULL, NULL);
    CreateDirectoryW(L"donn\u00e9es", NULL);
    check_folder(shouted, accented);
    RemoveDirectoryW(L"donn\u00e9es");
    SetCurrentDirectoryA(start);

    test_long_path();
    check_input("Q:\\no such drive.ptx", CUDA_ERROR_FILE_NOT_FOUND);
    RemoveDirectoryA(FOLDER);
}
#endif

START_TEST(path)
{
    if (!start_cuda()) return;
    write_file("nvcuda test.ptx", kernels_ptx.data, kernels_ptx.size);
    check_input("nvcuda test.ptx", CUDA_SUCCESS);
    remove("nvcuda test.ptx");
    check_output("nvcuda test.txt", "nvcuda test.txt");
    test_bad_paths();
#ifdef _WIN32
    test_windows_spellings();
    test_coredump_path("C:\\windows\\core %p.nvcudmp");
#else
    test_coredump_path("/tmp/core %p.nvcudmp");
#endif
}
