/* Both video libraries export these hooks for NVIDIA's profilers. Their signatures are not published. */

#ifndef NVCUDA_NVTOOL_API_H
#define NVCUDA_NVTOOL_API_H

void *NvToolCreateInterface(void);
void *NvToolDestroyInterface(void);
void *NvToolGetApiFunctionCount(void);
void *NvToolGetApiID(void);
void *NvToolGetApiNames(void);
void *NvToolGetInterface(void);
void *NvToolSetApiID(void);
void *NvToolSetInterface(void);

#endif
