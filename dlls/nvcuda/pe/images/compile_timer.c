/* Adds up the time that the driver spends compiling PTX. A timer thread samples the running loads, so that
 * the notice appears during a long load, and a short load costs next to nothing. */

#include <stdlib.h>

#include "images.h"

#define NOTICE_SECONDS 5
#define TICK_MS 100
#define MAX_LOADS 32
/* The driver loads its compiler library only when its cache lacks an image. */
#define COMPILER "libnvidia-ptxjitcompiler"

struct load
{
    bool is_running, is_examined, needs_compiling, is_linked;
    struct image_place place;
};

static CRITICAL_SECTION lock = STATIC_CRITICAL_SECTION;
static struct load loads[MAX_LOADS];
static bool has_timer, has_new_load;
static uint64_t spent_ms;
static volatile bool is_reported;

/* Needs the lock, which keeps the loading call from returning, and so keeps the image valid. */
static const struct load *find_compiling(unsigned int gpu)
{
    for (struct load *load = loads; load < loads + MAX_LOADS; load++)
    {
        if (load->is_running && !load->is_examined)
        {
            struct image image = image_at(load->place);

            load->is_examined = true;
            load->needs_compiling = needs_compiling(&image.info, gpu);
            if (!image.owned) load->place.data = image.data;
            free(image.owned);
        }
        if (load->is_running && load->needs_compiling) return load;
    }
    return NULL;
}

static void count_if_compiling(uint64_t milliseconds)
{
    struct load due = {0};
    const struct load *load;
    WCHAR *file = NULL;
    unsigned int gpu;

    if (!unix_has_library(COMPILER) || !gpu_architecture(&gpu)) return;
    EnterCriticalSection(&lock);
    if (!is_reported && (load = find_compiling(gpu)) &&
        (spent_ms += milliseconds) >= NOTICE_SECONDS * 1000ull)
    {
        is_reported = true;
        due = *load;
        if (due.place.ansi_path) file = widen(CP_ACP, due.place.ansi_path);
    }
    LeaveCriticalSection(&lock);
    if (due.is_running) report_long_compiling(file, due.place.data, NOTICE_SECONDS, due.is_linked);
    free(file);
}

static bool any_load_runs(void)
{
    for (const struct load *load = loads; load < loads + MAX_LOADS; load++)
        if (load->is_running) return true;
    return false;
}

static DWORD WINAPI run_timer(UNUSED void *argument)
{
    for (bool goes_on = true; goes_on;)
    {
        bool is_loading;

        Sleep(TICK_MS);
        EnterCriticalSection(&lock);
        is_loading = any_load_runs();
        goes_on = has_timer = !is_reported && (is_loading || has_new_load);
        has_new_load = false;
        LeaveCriticalSection(&lock);
        if (goes_on && is_loading) count_if_compiling(TICK_MS);
    }
    return 0;
}

static struct load *begin_load(const struct call *call, bool wants_timer)
{
    struct load *load = loads;
    DWORD error = GetLastError();
    HANDLE timer;

    EnterCriticalSection(&lock);
    while (load < loads + MAX_LOADS && load->is_running) load++;
    if (load < loads + MAX_LOADS)
        *load = (struct load){
            .is_running = true, .is_linked = find_param(call, ARG_LINK), .place = place_of_image(call)};
    has_new_load = true;
    if (wants_timer && !has_timer && (timer = CreateThread(NULL, 0, run_timer, NULL, 0, NULL)))
        has_timer = CloseHandle(timer);
    LeaveCriticalSection(&lock);
    SetLastError(error);
    return load < loads + MAX_LOADS ? load : NULL;
}

CUresult time_compiling(struct call *call)
{
    /* No thread can start during DllMain, so there the load is counted when it ends. */
    bool counts_itself = holds_loader_lock();
    struct load *load = is_reported ? NULL : begin_load(call, !counts_itself);
    uint64_t began = GetTickCount64();
    CUresult result = find_param(call, ARG_PATH) ? forward_with_paths(call) : forward(call);

    if (!load) return result;
    if (counts_itself && !result && GetTickCount64() - began >= TICK_MS)
        count_if_compiling(GetTickCount64() - began);
    EnterCriticalSection(&lock);
    load->is_running = false;
    LeaveCriticalSection(&lock);
    return result;
}
