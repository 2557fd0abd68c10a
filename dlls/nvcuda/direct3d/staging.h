/* Direct3D's side of a shared resource: copies between it and the host. */

#pragma once

#include "shape.h"

#define DIRECT3D_HAS_EXITED HRESULT_FROM_WIN32(ERROR_PROCESS_ABORTED)

struct staging
{
    ID3D11Resource *resource, *copy;
    ID3D11Device *device;
    ID3D11DeviceContext *immediate;
    ID3D10Multithread *guard;
};

/* A new reference, or NULL if the object is no resource. Wine's and DXVK's of Direct3D 10 have this form too.
 */
ID3D11Resource *query_resource(void *object);
/* For the resource that it already holds. After a failure too, it must be closed. */
HRESULT open_staging(struct staging *staging, const struct shape *shape);
void close_staging(struct staging *staging);
HRESULT check_device(const struct staging *staging);
/* Waits for the device's earlier work. */
HRESULT read_resource(const struct staging *staging, const struct shape *shape, uint8_t *host);
HRESULT write_resource(const struct staging *staging, const struct shape *shape, uint8_t *host);
