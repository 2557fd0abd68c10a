/* An nvcuda.dll that holds the bridge and nothing else. */

#include "nvbridge.h"

BOOL WINAPI DllMain(HINSTANCE instance, DWORD reason, UNUSED void *reserved)
{
    notify_bridge(instance, reason);
    return TRUE;
}
