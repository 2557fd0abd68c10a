/* The JIT and its cache, for images that say in a comment what compiling them is like:
 * "compiling NAME takes 300 ms and 20 MiB" or "compiling NAME crashes". Each start and end is a line in the
 * cache's file "log". */

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"

#define MARK "// compiling "

static void append(const char *path, const char *event, const char *name)
{
    FILE *file = fopen(path, "a");

    if (!file) return;
    fprintf(file, "%s %s\n", event, name);
    fclose(file);
}

void compile_image(const void *image, size_t size)
{
    const char *mark = memmem(image, size, MARK, strlen(MARK)), *cache = getenv("CUDA_CACHE_PATH");
    char entry[PATH_MAX], log[PATH_MAX], name[128], gpu[32] = "", *rest;
    size_t milliseconds, bytes;
    void *memory;

    if (!mark || !cache) return;
    mark += strlen(MARK);
    cuDeviceGetName(gpu, sizeof(gpu), 0);
    snprintf(name, sizeof(name), "%.*s for %s", (int)strcspn(mark, " "), mark, gpu);
    snprintf(entry, sizeof(entry), "%s/%s", cache, name);
    snprintf(log, sizeof(log), "%s/log", cache);
    if (!access(entry, F_OK)) return;

    dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_NOW);
    append(log, "start", name);
    mark += strcspn(mark, " ");
    if (!strncmp(mark, " crashes", 8)) abort();
    milliseconds = strtoul(mark + strlen(" takes"), &rest, 10);
    bytes = strtoul(rest + strlen(" ms and"), NULL, 10) << 20;
    memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    usleep(milliseconds * 1000);
    munmap(memory, bytes);
    append(entry, "code of", name);
    append(log, "end", name);
}
