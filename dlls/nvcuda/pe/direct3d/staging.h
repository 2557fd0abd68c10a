/* Direct3D's side of the host copy: copies between a resource and host memory. */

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

/* The caller keeps its reference to the resource. Call close_staging() even if this fails. */
HRESULT open_staging(struct staging *staging, ID3D11Resource *resource, const struct shape *shape);
void close_staging(struct staging *staging);
HRESULT check_device(const struct staging *staging);
/* Waits for the device's earlier work. */
HRESULT read_resource(const struct staging *staging, const struct shape *shape, uint8_t *host);
HRESULT write_resource(const struct staging *staging, const struct shape *shape, uint8_t *host);
