/* See monitor.h. */

#include <stdatomic.h>

#include "common/runtime.h"
#include "monitor.h"

static struct thread *thread;
static atomic_bool stopping;
static int device_count;

static void poll_devices(void)
{
    for (int device = 0; device < device_count; device++)
    {
        size_t free_bytes, total;
        int previous;

        must(cudart.cudaGetDevice(&previous));
        must(cudart.cudaSetDevice(device));
        must(cudart.cudaMemGetInfo(&free_bytes, &total));
        must(cudart.cudaSetDevice(previous));
        ok(total && free_bytes <= total, "device %d has %zu of %zu bytes free\n", device, free_bytes, total);
    }
}

static void poll_until_stopped(void *unused)
{
    (void)unused;
    while (!atomic_load(&stopping))
    {
        sleep_ms(200);
        poll_devices();
    }
}

void start_monitor(void)
{
    must(cudart.cudaGetDeviceCount(&device_count));
    must(cudart.cudaSetDevice(0));
    poll_devices();
    thread = start_thread(poll_until_stopped, NULL);
}

void stop_monitor(void)
{
    atomic_store(&stopping, true);
    join_thread(thread);
}
