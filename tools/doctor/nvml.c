/* Starts NVML and asks what programs ask first. */

#include "doctor.h"

void check_nvml(void)
{
    int (*start)(void), (*get_version)(char *, unsigned int), (*get_count)(unsigned int *), result;
    const char *(*describe)(int);
    unsigned int count;
    char version[96];
    HMODULE dll;

    if (!(dll = load_named("nvml.dll"))) return;
    start = (void *)GetProcAddress(dll, "nvmlInit_v2");
    get_version = (void *)GetProcAddress(dll, "nvmlSystemGetDriverVersion");
    get_count = (void *)GetProcAddress(dll, "nvmlDeviceGetCount_v2");
    describe = (void *)GetProcAddress(dll, "nvmlErrorString");
    say("step nvmlInit_v2");
    if (!start || !get_version || !get_count || !describe)
        say("fails it lacks NVML's basic functions");
    else if ((result = start()) || (result = get_version(version, sizeof(version))) ||
             (result = get_count(&count)))
        say("fails NVML gave error %d, %s", result, describe(result));
    else
        say("works driver %s, %u GPU%s", version, count, count == 1 ? "" : "s");
}
