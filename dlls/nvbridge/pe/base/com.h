/* For the references that our DLLs hold to a program's Direct3D objects. */

#pragma once

#include <stdbool.h>
#include <unknwn.h>

#include "wine_imports.h"

/* At exit, Direct3D would wait for ever for a thread of its own that has been killed. */
static inline bool can_use_direct3d(void)
{
    return !RtlDllShutdownInProgress();
}

static inline void release_object(void *object)
{
    if (object && can_use_direct3d()) ((IUnknown *)object)->lpVtbl->Release(object);
}
