/* first_start xgboost|tensorflow DLL: makes an old library do its first work on the GPU. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "system.h"

#define ROWS 1000
#define CALL(type, name, ...) ((type(*)(const void *, ...))library_symbol(library, #name))(__VA_ARGS__)

static void *library;

static int train(void)
{
    static float values[ROWS];
    void *matrix = NULL, *booster = NULL;
    int (*create)(const float *, uint64_t, uint64_t, float, void **) =
        library_symbol(library, "XGDMatrixCreateFromMat");

    for (int i = 0; i < ROWS; i++) values[i] = (float)i;
    if (!create(values, ROWS, 1, -1, &matrix) &&
        !CALL(int, XGDMatrixSetFloatInfo, matrix, "label", values, (uint64_t)ROWS) &&
        !CALL(int, XGBoosterCreate, &matrix, (uint64_t)1, &booster) &&
        !CALL(int, XGBoosterSetParam, booster, "tree_method", "gpu_hist") &&
        !CALL(int, XGBoosterUpdateOneIter, booster, 0, matrix))
        return 0;
    puts(CALL(const char *, XGBGetLastError, NULL));
    return 1;
}

/* A session makes the runtime load every module. With no usable GPU it has only the CPU. */
static int open_session(void)
{
    void *status = CALL(void *, TF_NewStatus, NULL), *devices;
    void *session = CALL(void *, TF_NewSession, CALL(void *, TF_NewGraph, NULL),
                         CALL(void *, TF_NewSessionOptions, NULL), status);

    puts(CALL(const char *, TF_Message, status));
    if (!session) return 1;
    devices = CALL(void *, TF_SessionListDevices, session, status);
    for (int i = 0; i < CALL(int, TF_DeviceListCount, devices); i++)
        if (!strcmp(CALL(const char *, TF_DeviceListType, devices, i, status), "GPU")) return 0;
    puts("the session has no GPU");
    return 1;
}

int main(int count, char **arguments)
{
    if (count != 3) return 2;
    library = open_library(arguments[2]);
    return strcmp(arguments[1], "xgboost") ? open_session() : train();
}
