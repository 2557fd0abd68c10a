/* Windows scenarios for what copies and registrations do to the program's memory. */

#include <setjmp.h>

#include "scenarios.h"

#include <psapi.h>

#define PAGE_BYTES 4096
#define PATTERN 7

static CUdeviceptr device;
static atomic_int handled;
static jmp_buf way_out;

static bool start_with_device_block(size_t size)
{
    if (!start_cuda()) return false;
    CHECK(cuMemAlloc_v2(&device, size));
    CHECK(cuMemsetD8_v2(device, PATTERN, size));
    return true;
}

static size_t count_lines(const char *path)
{
    FILE *file = fopen(path, "r");
    size_t count = 0;

    for (int c; (c = getc(file)) != EOF;) count += c == '\n';
    fclose(file);
    return count;
}

static size_t resident_pages(char *block, size_t size)
{
    size_t count = 0;

    for (size_t offset = 0; offset < size; offset += PAGE_BYTES)
    {
        PSAPI_WORKING_SET_EX_INFORMATION page = {.VirtualAddress = block + offset};

        count += QueryWorkingSetEx(GetCurrentProcess(), &page, sizeof(page)) && page.VirtualAttributes.Valid;
    }
    return count;
}

/* Fills every other 2 MiB of an untouched block with copies, and of a second one with memset(). */
START_TEST(slices)
{
    const size_t slice = 2 * MIB, size = 40 * slice;
    char *copied = VirtualAlloc(NULL, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
    char *set = VirtualAlloc(NULL, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
    size_t mappings;

    if (!start_with_device_block(slice)) return;
    CHECK(cuMemcpyDtoH_v2(malloc(slice), device, slice));
    mappings = count_lines("Z:/proc/self/maps");
    for (size_t offset = -((uintptr_t)copied) % slice; offset < size - slice; offset += 2 * slice)
        CHECK(cuMemcpyDtoH_v2(copied + offset, device, slice));
    printf("new mappings = %zu\n", count_lines("Z:/proc/self/maps") - mappings);
    for (size_t offset = -((uintptr_t)set) % slice; offset < size - slice; offset += 2 * slice)
        memset(set + offset, PATTERN, slice);
    printf("pages after copies = %zu\n", resident_pages(copied, size));
    printf("pages after memset = %zu\n", resident_pages(set, size));
}

static LONG WINAPI make_page_usable(EXCEPTION_POINTERS *exception)
{
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;

    if (record->ExceptionCode == STATUS_ACCESS_VIOLATION)
        VirtualAlloc((void *)record->ExceptionInformation[1], 1, MEM_COMMIT, PAGE_READWRITE);
    handled++;
    /* The interrupted copy has its data in these. */
    __asm__ volatile("pxor %%xmm0, %%xmm0; pxor %%xmm1, %%xmm1; pxor %%xmm2, %%xmm2" ::
                         : "xmm0", "xmm1", "xmm2");
    return EXCEPTION_CONTINUE_EXECUTION;
}

static CUresult copy_in_direction(const char *direction, char *memory, size_t size)
{
    CUmemcpyAttributes attributes = {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    CUstream stream;

    if (!strcmp(direction, "down")) return cuMemcpyDtoH_v2(memory, device, size);
    if (!strcmp(direction, "up"))
        return cuMemcpyHtoD_v2(device, memory, size) ?: cuMemcpyDtoH_v2(memory, device, size);
    /* One of the driver's own threads writes these. */
    return cuStreamCreate(&stream, CU_STREAM_DEFAULT)
               ?: cuMemcpyBatchAsync_v2(&(CUdeviceptr){(uintptr_t)memory}, &device, &size, 1, &attributes,
                                        &(size_t){0}, 1, stream)
                      ?: cuStreamSynchronize(stream);
}

/* handled guard|lazy down|up|batch vectored|filter SIZE */
START_TEST(handled)
{
    bool guard = !strcmp(argument(0), "guard");
    size_t size = number_argument(3), wrong = 0;
    char *memory = VirtualAlloc(NULL, size + MIB, MEM_RESERVE | (guard ? MEM_COMMIT : 0),
                                PAGE_READWRITE | (guard ? PAGE_GUARD : 0));

    if (!start_with_device_block(size)) return;
    if (!strcmp(argument(2), "vectored"))
        AddVectoredExceptionHandler(TRUE, make_page_usable);
    else
        SetUnhandledExceptionFilter(make_page_usable);
    printf("result = %d\n", copy_in_direction(argument(1), memory, size));
    printf("handled pages = %d\n", handled);
    for (size_t i = 0; i < size; i++) wrong += memory[i] != (strcmp(argument(1), "up") ? PATTERN : 0);
    printf("wrong bytes = %zu\nlater = %d\n", wrong, cuCtxSynchronize());
}

static LONG WINAPI leave_the_copy(UNUSED EXCEPTION_POINTERS *exception)
{
    longjmp(way_out, 1);
}

/* As with __except, the handler unwinds the stack. */
START_TEST(unwound)
{
    if (!start_with_device_block(MIB)) return;
    AddVectoredExceptionHandler(TRUE, leave_the_copy);
    if (!setjmp(way_out)) cuMemcpyDtoH_v2(VirtualAlloc(NULL, MIB, MEM_RESERVE, PAGE_NOACCESS), device, MIB);
    printf("later = %d\n", cuCtxSynchronize());
}

/* section FILE|none: with none, the wineserver makes one. */
START_TEST(section)
{
    HANDLE file = strcmp(argument(0), "none") ? CreateFileA(argument(0), GENERIC_READ | GENERIC_WRITE, 0,
                                                            NULL, CREATE_ALWAYS, 0, NULL)
                                              : INVALID_HANDLE_VALUE;
    void *view = MapViewOfFile(CreateFileMappingA(file, NULL, PAGE_READWRITE, 0, MIB, NULL), FILE_MAP_WRITE,
                               0, 0, MIB);

    if (!start_cuda()) return;
    printf("registered = %d\n", !cuMemHostRegister_v2(memset(view, 1, MIB), MIB, 0));
}

const struct test winetest_testlist[] = {
    LIST(slices), LIST(handled), LIST(unwound), LIST(section), {NULL, NULL}};
