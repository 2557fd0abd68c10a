/* The inputs of the refinement, and what the GPU should make of them. */

#include <math.h>

#include "refine.h"

/* A handful of single-precision operations, fused or not. */
#define RESIDUAL_TOLERANCE 1e-6

static float to_sixteenths(double value)
{
    return (float)round(value * 16) / 16;
}

/* Coordinates are short binary fractions, so that the host and the GPU pick the same texels. */
static struct slice slice_of_tilt(int tilt)
{
    double angle = (tilt - 5.5) * 0.17;
    float c = to_sixteenths(cos(angle)), s = to_sixteenths(sin(angle));

    return (struct slice){
        .rotation = {{{c, 0, s}, {0, 1, 0}, {-s, 0, c}}},
        .conjugation = tilt % 2 ? -1 : 1,
        .shift = {0.5f, 1.25f},
        .scale = 0.125f + (float)tilt / 64,
        .bias = 3.5 + tilt,
        .radius = (short)(16 + tilt),
        .centre = {1, BOX / 2, BOX / 2 - 2},
        .blend = 0.375f,
        .depth_step = 0.25f,
    };
}

void fill_refinement(struct refinement *data)
{
    for (int i = 0; i < VOLUMES; i++) fill_with_noise(data->volumes[i], ARRAY_SIZE(data->volumes[i]), 1 + i);
    fill_with_noise(data->weights, WEIGHTS, 50);
    for (int tilt = 0; tilt < TILTS; tilt++)
    {
        fill_with_noise(data->images[tilt], ARRAY_SIZE(data->images[tilt]), 100 + tilt);
        data->slices[tilt] = slice_of_tilt(tilt);
    }
}

/* Where an unfiltered, clamped texture is read. */
static size_t texel_index(const struct slice *slice, int x, int y, int particle)
{
    const double point[3] = {x + slice->shift.x, y + slice->shift.y, particle * slice->depth_step};
    const int sizes[3] = {ROW, BOX, BOX}, centre[3] = {slice->centre.x, slice->centre.y, slice->centre.z};
    size_t index = 0;

    for (int axis = 2; axis >= 0; axis--)
    {
        double texel = centre[axis];

        for (int k = 0; k < 3; k++) texel += slice->rotation.rows[axis][k] * point[k];
        index = index * sizes[axis] + (size_t)fmin(fmax(floor(texel), 0), sizes[axis] - 1);
    }
    return index;
}

/* Returns how many terms lie within the radius. */
static unsigned int subtract_slice(const struct refinement *data, int tilt, int particle, double *residuals)
{
    const float *spectrum = data->image_spectra[tilt] + particle * IMAGE_TERMS * 2;
    const struct slice *slice = &data->slices[tilt];
    unsigned int count = 0;

    for (int i = 0; i < IMAGE_TERMS; i++)
    {
        int x = i % ROW, y = i / ROW - BOX / 2;
        bool inside = x * x + y * y < slice->radius * slice->radius;
        double weight = inside ? (double)slice->scale * data->weights[i % WEIGHTS] : 0;
        size_t texel = texel_index(slice, x, y, particle);
        const float *first = &data->volume_spectra[0][texel * 2],
                    *second = &data->volume_spectra[1][texel * 2];

        residuals[2 * i] = spectrum[2 * i] - weight * (first[0] + slice->blend * second[0]) + slice->bias;
        residuals[2 * i + 1] =
            spectrum[2 * i + 1] - slice->conjugation * weight * (first[1] + slice->blend * second[1]);
        count += inside;
    }
    return count;
}

static void check_tilt(const struct refinement *data, int tilt)
{
    static double expected[PARTICLES * IMAGE_TERMS * 2];
    char name[64];

    snprintf(name, sizeof(name), "spectra of tilt %d", tilt);
    expect_spectrum(name, TILT_SHAPE, data->images[tilt], data->image_spectra[tilt]);
    snprintf(name, sizeof(name), "restored images of tilt %d", tilt);
    expect_round_trip(name, TILT_SHAPE, data->images[tilt], data->restored_images[tilt]);
    for (int particle = 0; particle < PARTICLES; particle++)
    {
        unsigned int count = subtract_slice(data, tilt, particle, expected + particle * IMAGE_TERMS * 2);

        ok(data->counts[tilt][particle] == count, "tilt %d, particle %d: %u terms, not %u\n", tilt, particle,
           data->counts[tilt][particle], count);
    }
    snprintf(name, sizeof(name), "residuals of tilt %d", tilt);
    expect_close(name, data->residuals[tilt], expected, ARRAY_SIZE(expected), RESIDUAL_TOLERANCE);
}

void check_refinement(const struct refinement *data)
{
    for (int i = 0; i < VOLUMES; i++)
        expect_spectrum("volume spectrum", VOLUME_SHAPE, data->volumes[i], data->volume_spectra[i]);
    for (int tilt = 0; tilt < TILTS; tilt++) check_tilt(data, tilt);
    observe_bytes("volume spectra", data->volume_spectra, sizeof(data->volume_spectra));
    observe_bytes("image spectra", data->image_spectra, sizeof(data->image_spectra));
    observe_bytes("residuals", data->residuals, sizeof(data->residuals));
    observe_bytes("restored images", data->restored_images, sizeof(data->restored_images));
}
