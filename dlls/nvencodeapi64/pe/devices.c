/* Opens and closes sessions, and refuses Direct3D objects, which the Linux encoder would misread. */

#include "sessions.h"

#define NO_DIRECT3D "The Linux encoder cannot use Direct3D; choose CUDA as the program's device."

static NVENCSTATUS open_session(struct call *call, void **encoder)
{
    NVENCSTATUS status = forward(call);

    if (status || add_session(*encoder)) return status;
    driver_nvEncDestroyEncoder(*encoder);
    *encoder = NULL;
    return NV_ENC_ERR_OUT_OF_MEMORY;
}

NVENCSTATUS wrap_nvEncOpenEncodeSession(struct nvEncOpenEncodeSession_params *params)
{
    if (params->deviceType == NV_ENC_DEVICE_TYPE_DIRECTX) return refuse_because(&params->call, NO_DIRECT3D);
    return open_session(&params->call, params->encoder);
}

NVENCSTATUS wrap_nvEncOpenEncodeSessionEx(struct nvEncOpenEncodeSessionEx_params *params)
{
    const NV_ENC_OPEN_ENCODE_SESSION_EX_PARAMS *wanted = params->openSessionExParams;

    if (IS_READABLE(wanted) && wanted->device && wanted->deviceType == NV_ENC_DEVICE_TYPE_DIRECTX)
        return refuse_because(&params->call, NO_DIRECT3D);
    return open_session(&params->call, params->encoder);
}

NVENCSTATUS wrap_nvEncRegisterResource(struct nvEncRegisterResource_params *params)
{
    const NV_ENC_REGISTER_RESOURCE *wanted = params->registerResParams;

    if (!IsBadReadPtr(wanted, offsetof(NV_ENC_REGISTER_RESOURCE, registeredResource)) &&
        wanted->resourceToRegister && wanted->resourceType == NV_ENC_INPUT_RESOURCE_TYPE_DIRECTX)
        return refuse_because(&params->call, NO_DIRECT3D);
    return forward(&params->call);
}

/* The session is removed first, since another thread's new session may get the same address. */
NVENCSTATUS wrap_nvEncDestroyEncoder(struct nvEncDestroyEncoder_params *params)
{
    remove_session(params->encoder);
    return forward(&params->call);
}
