/* See handshake_reference.h. */

#ifdef _WIN32
#include <windows.h>

#include <bcrypt.h>
#else
#include <nettle/hmac.h>
#include <nettle/md2.h>
#include <pthread.h>
#include <unistd.h>
#endif

#include "handshake_reference.h"

#define MAX_DEVICES 16

void reference_hmac(const void *message, size_t size, uint8_t *digest)
{
#ifdef _WIN32
    BCRYPT_ALG_HANDLE algorithm;

    BCryptOpenAlgorithmProvider(&algorithm, BCRYPT_MD2_ALGORITHM, NULL, BCRYPT_ALG_HANDLE_HMAC_FLAG);
    BCryptHash(algorithm, (UCHAR *)HANDSHAKE_KEY, HANDSHAKE_SIZE, (UCHAR *)message, size, digest,
               HANDSHAKE_SIZE);
    BCryptCloseAlgorithmProvider(algorithm, 0);
#else
    struct HMAC_CTX(struct md2_ctx) hmac;

    HMAC_SET_KEY(&hmac, &nettle_md2, HANDSHAKE_SIZE, (const uint8_t *)HANDSHAKE_KEY);
    md2_update(&hmac.state, size, message);
    HMAC_DIGEST(&hmac, &nettle_md2, HANDSHAKE_SIZE, digest);
#endif
}

void reference_handshake(uint32_t version, uint64_t time, uint8_t *answer)
{
    struct
    {
        struct handshake_header header;
        struct handshake_device devices[MAX_DEVICES];
    } message = {.header = {.requested_version = version, .time = time}};
    int count = 0;

#ifdef _WIN32
    message.header.process_id = GetCurrentProcessId();
    message.header.thread_id = GetCurrentThreadId();
#else
    message.header.process_id = getpid();
    message.header.thread_id = (uint32_t)pthread_self();
#endif
    cuDriverGetVersion((int *)&message.header.driver_version);
    cuGetExportTable(&message.header.runtime_table, &(CUuuid)TABLE_RUNTIME);
    cuGetExportTable(&message.header.handshake_table, &(CUuuid)TABLE_HANDSHAKE);
    message.header.function = ((void *const *)message.header.handshake_table)[HANDSHAKE_ANSWER];
    cuDeviceGetCount(&count);
    for (int i = 0; i < count && i < MAX_DEVICES; i++)
    {
        cuDeviceGetUuid(&message.devices[i].uuid, i);
        cuDeviceGetAttribute(&message.devices[i].pci_domain, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, i);
        cuDeviceGetAttribute(&message.devices[i].pci_bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, i);
        cuDeviceGetAttribute(&message.devices[i].pci_device, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, i);
    }
    reference_hmac(&message, sizeof(message.header) + count * sizeof(*message.devices), answer);
}
