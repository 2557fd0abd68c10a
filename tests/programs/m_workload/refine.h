/* The data of one refinement: a tilt series of particles against two volumes. */

#ifndef M_WORKLOAD_REFINE_H
#define M_WORKLOAD_REFINE_H

#include "common/fft.h"
#include "common/runtime.h"
#include "geometry.h"

enum
{
    VOLUMES = 2,
    TILTS = 12,
    PARTICLES = 16,
    WEIGHTS = 251,
    IMAGE_TERMS = BOX * ROW,
    VOLUME_TERMS = BOX * IMAGE_TERMS,
};

#define VOLUME_SHAPE (&(const struct fft_shape){3, {BOX, BOX, BOX}, 1})
#define TILT_SHAPE (&(const struct fft_shape){2, {BOX, BOX}, PARTICLES})

/* The arguments of subtract_slice that are not addresses. */
struct slice
{
    struct matrix rotation;
    char conjugation;
    float2 shift;
    float scale;
    double bias;
    short radius;
    int3 centre;
    float blend;
    float depth_step;
};

struct refinement
{
    float volumes[VOLUMES][BOX * BOX * BOX];
    float images[TILTS][PARTICLES * BOX * BOX];
    float weights[WEIGHTS];
    struct slice slices[TILTS];

    float volume_spectra[VOLUMES][VOLUME_TERMS * 2];
    float image_spectra[TILTS][PARTICLES * IMAGE_TERMS * 2];
    float residuals[TILTS][PARTICLES * IMAGE_TERMS * 2];
    float restored_images[TILTS][PARTICLES * BOX * BOX];
    unsigned int counts[TILTS][PARTICLES];
};

void fill_refinement(struct refinement *data);
/* Checks the results against the host's own, and observes them. */
void check_refinement(const struct refinement *data);

#endif
