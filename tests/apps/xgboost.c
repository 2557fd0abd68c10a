/* XGBoost, with the CUDA 10.0 runtime inside it: train with gpu_hist on a rule that trees can learn. */

#include <math.h>
#include <string.h>

#include "common/checks.h"
#include "common/inputs.h"

enum
{
    ROWS = 20000,
    FEATURES = 8,
    ROUNDS = 20,
};

/* Each round halves the error, until splits gain too little to be made. */
#define TOLERANCE 1e-3

#define must_xgb(call) require(!(call), "%s: %s\n", #call, XGBGetLastError())

static const char *(*XGBGetLastError)(void);
static int (*XGDMatrixCreateFromMat)(const float *data, uint64_t rows, uint64_t columns, float missing,
                                     void **matrix);
static int (*XGDMatrixSetFloatInfo)(void *matrix, const char *field, const float *values, uint64_t count);
static int (*XGDMatrixFree)(void *matrix);
static int (*XGBoosterCreate)(void *const *matrices, uint64_t count, void **booster);
static int (*XGBoosterSetParam)(void *booster, const char *name, const char *value);
static int (*XGBoosterUpdateOneIter)(void *booster, int round, void *matrix);
static int (*XGBoosterPredict)(void *booster, void *matrix, int options, unsigned int tree_limit,
                               int training, uint64_t *count, const float **predictions);
static int (*XGBoosterSaveJsonConfig)(void *booster, uint64_t *length, const char **config);
static int (*XGBoosterFree)(void *booster);

static void load_xgboost(void)
{
    void *library = open_library(required_variable("NVCUDA_TEST_XGBOOST"));

    LOAD_FUNCTION(library, XGBGetLastError);
    LOAD_FUNCTION(library, XGDMatrixCreateFromMat);
    LOAD_FUNCTION(library, XGDMatrixSetFloatInfo);
    LOAD_FUNCTION(library, XGDMatrixFree);
    LOAD_FUNCTION(library, XGBoosterCreate);
    LOAD_FUNCTION(library, XGBoosterSetParam);
    LOAD_FUNCTION(library, XGBoosterUpdateOneIter);
    LOAD_FUNCTION(library, XGBoosterPredict);
    LOAD_FUNCTION(library, XGBoosterSaveJsonConfig);
    LOAD_FUNCTION(library, XGBoosterFree);
}

static void *new_matrix(uint32_t seed, double *labels)
{
    static float features[ROWS * FEATURES], float_labels[ROWS];
    void *matrix;

    fill_with_noise(features, ARRAY_SIZE(features), seed);
    for (size_t i = 0; i < ARRAY_SIZE(features); i++) features[i] = floorf(features[i] * 8);
    for (int i = 0; i < ROWS; i++)
    {
        const float *row = features + i * FEATURES;

        labels[i] = float_labels[i] = 4 * (row[0] >= 0) + 2 * (row[3] >= -4 && row[5] >= 2) + (row[7] >= 4);
    }
    must_xgb(XGDMatrixCreateFromMat(features, ROWS, FEATURES, NAN, &matrix));
    must_xgb(XGDMatrixSetFloatInfo(matrix, "label", float_labels, ROWS));
    return matrix;
}

START_TEST(xgboost)
{
    static const char *const parameters[][2] = {
        {"tree_method", "gpu_hist"}, {"predictor", "gpu_predictor"}, {"eta", "0.5"}, {"nthread", "2"}};
    static double labels[ROWS];
    void *training, *unseen, *booster;
    const float *predictions;
    const char *config;
    uint64_t count;

    load_xgboost();
    training = new_matrix(1, labels);
    must_xgb(XGBoosterCreate(&training, 1, &booster));
    for (size_t i = 0; i < ARRAY_SIZE(parameters); i++)
        must_xgb(XGBoosterSetParam(booster, parameters[i][0], parameters[i][1]));
    for (int round = 0; round < ROUNDS; round++) must_xgb(XGBoosterUpdateOneIter(booster, round, training));
    must_xgb(XGBoosterSaveJsonConfig(booster, &count, &config));
    ok(strstr(config, "\"grow_gpu_hist\"") && strstr(config, "\"gpu_id\":\"0\""), "not on the GPU: %s\n",
       config);

    unseen = new_matrix(2, labels);
    must_xgb(XGBoosterPredict(booster, unseen, 0, 0, 0, &count, &predictions));
    require(count == ROWS, "%llu predictions\n", (unsigned long long)count);
    expect_close("predictions", predictions, labels, ROWS, TOLERANCE);
    for (int i = 0; i < 64; i++) observe("prediction %d = %.9g", i, predictions[i]);
    must_xgb(XGBoosterFree(booster));
    must_xgb(XGDMatrixFree(training));
    must_xgb(XGDMatrixFree(unseen));
}
