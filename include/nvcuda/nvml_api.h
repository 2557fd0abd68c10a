/* NVML with every function of NVIDIA's import library under its exported name. */

#ifndef NVCUDA_NVML_API_H
#define NVCUDA_NVML_API_H

#define NVML_NO_UNVERSIONED_FUNC_DEFS
#define NVML_STATIC_IMPORT
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include <nvml.h>

/* The header lacks these. The first two are the old names of nvmlGetExcludedDevice*. */
nvmlReturn_t nvmlGetBlacklistDeviceCount(unsigned int *deviceCount);
nvmlReturn_t nvmlGetBlacklistDeviceInfoByIndex(unsigned int index, nvmlExcludedDeviceInfo_t *info);
nvmlReturn_t nvmlInternalGetExportTable(const void **exportTable, const unsigned char *uuid);

#endif
