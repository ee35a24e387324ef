/* A user's density on (lower, infinity), as a table that any thread can read and a file can keep.
 *
 * The table holds the normalised log density of t = log(x - lower), as Chebyshev series on
 * adjoining segments. Beyond them it goes on in a straight line, which is a power law in x. */
#ifndef VS_MATH_DENSITY_H
#define VS_MATH_DENSITY_H

#include "base/job.h"
#include "math/chebyshev.h"

/* No mass that matters lies further from 0 than this, in t. */
#define VS_DENSITY_REACH 600.0

typedef struct {
    double low, high;
    double coefficients[VS_CHEBYSHEV_TERMS]; /* the first is -infinity where there is no mass */
} vs_segment;

typedef struct {
    double lower;
    const vs_segment *segments; /* ascending; at least one */
    size_t count;
    const double *breaks; /* for the integrator: where the density is not smooth */
    size_t break_count;
} vs_density;

/* Gives log p(x), up to a constant: a finite number or -infinity. */
typedef vs_status vs_log_density(void *data, double x, double *log_density);

/* Tabulates and normalises. Fails with a message if the density has no mass, or infinite mass.
 * The table's arrays belong to the job. */
vs_status vs_tabulate_density(vs_job *job, vs_log_density *function, void *data, double lower,
                              vs_density *density);

double vs_log_density_at(const vs_density *density, double t);

#endif
