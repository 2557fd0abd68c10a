/* What the refinement's host and device code share. */

#ifndef M_WORKLOAD_GEOMETRY_H
#define M_WORKLOAD_GEOMETRY_H

#define BOX 64
/* Complex numbers in a row of a spectrum. */
#define ROW (BOX / 2 + 1)

struct matrix
{
    float rows[3][3];
};

#endif
