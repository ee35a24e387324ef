/* The two passes that the reduction makes over the user's data. */
#ifndef VS_DATA_SCAN_H
#define VS_DATA_SCAN_H

#include <math.h>

#include "base/job.h"
#include "math/matrix.h"

typedef struct {
    double least, most;
    double mean; /* not finite if any value is not */
} vs_range;

/* What brings the largest value to between 1 and 2, without rounding. */
static inline double vs_power_of_two_scale(vs_range range)
{
    const double largest = fmax(fabs(range.least), fabs(range.most));
    return largest > 0 ? ldexp(1, -(int)fmax(ilogb(largest), -1000)) : 1;
}

enum { VS_SCAN_COLUMNS = 32 };

/* The ranges of up to VS_SCAN_COLUMNS equally long vectors of at least one row. They are read side
 * by side, so row-major data leave memory once. A mean weighs row i by weights[i] times
 * `weight_factor`, which must sum to 1, or equally if `weights` is NULL. */
VS_DECLARE_PER_ISA(vs_status, vs_scan_columns,
                   (vs_job * job, const vs_matrix *columns, size_t count, const vs_matrix *weights,
                    double weight_factor, vs_range *ranges));

/* to[i] = (from[i * step] - centre) * scale * factor[i], scaled first so that nothing overflows. */
VS_DECLARE_PER_ISA(void, vs_standardise,
                   (const double *from, ptrdiff_t step, double centre, double scale,
                    const double *factor, size_t count, double *to));

#endif
