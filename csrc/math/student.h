/* Mixtures of Student's t distributions. Every posterior of a coefficient or a prediction is one,
 * with a component for each model and value of g. */
#ifndef VS_MATH_STUDENT_H
#define VS_MATH_STUDENT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/isa.h"
#include "math/chebyshev.h"

/* With v = 1 + z^2 / degrees and u = knee / (knee + |z|), the density is peak v^-(degrees + 1)/2,
 * and the tail beyond |z| is v^-(degrees - 1)/2 u series(2u - 1), to 2e-7 or better, relatively. */
typedef struct {
    double degrees;
    double peak;
    double knee;
    double variance; /* kept finite, as by vs_variance_per_square */
    double series[VS_CHEBYSHEV_TERMS];
} vs_student;

static inline bool vs_variance_is_infinite(double degrees)
{
    return degrees <= 2;
}

/* The mean of sigma^2 over its sum of squares. Where that is infinite this gives the value for 3
 * degrees, so that sums over models stay finite. Whether such models weigh enough to make an SD
 * infinite is settled in posterior/estimate/ensemble.h. */
static inline double vs_variance_per_square(double degrees)
{
    return vs_variance_is_infinite(degrees) ? 1 : 1 / (degrees - 2);
}

/* Infinite degrees give the normal. */
vs_student vs_student_of(double degrees);

/* Components `first` to `end` - 1 of a mixture, which share their degrees of freedom. */
typedef struct {
    const vs_student *student;
    size_t first;
    size_t end;
} vs_student_run;

/* A mixture's components, run by run. */
typedef struct {
    vs_student_run *runs;
    size_t count;
} vs_student_runs;

/* Takes in one more component. There must be room for another run, if its `student` is new. */
static inline void vs_extend_runs(vs_student_runs *list, const vs_student *student)
{
    const size_t end = list->count > 0 ? list->runs[list->count - 1].end : 0;
    if (list->count == 0 || list->runs[list->count - 1].student != student)
        list->runs[list->count++] = (vs_student_run){student, end, end};
    list->runs[list->count - 1].end++;
}

/* The distribution of shift + stretch X, where X is the mixture. The arrays are padded to a
 * multiple of VS_MAX_LANES with copies of the first component, at weight 0. */
typedef struct {
    vs_student_runs by_degrees;
    size_t count;
    double *weight; /* they sum to 1 */
    double *location;
    double *inverse_scale;

    double centre;          /* the mean of the locations */
    double between;         /* their variance */
    double within;          /* the mean squared scale */
    double within_variance; /* the mean of the components' variances */
    double narrowest;       /* scale */
    double shift;
    double stretch;
    vs_isa isa;
    bool rough; /* a sample, whose quantiles are not worth finding to better than 1e-4 scales */
} vs_mixture;

/* Pads a mixture of at least one component, normalises its weights and fills in the rest. */
void vs_finish_mixture(vs_mixture *mixture);

/* Only pads it. */
void vs_pad_mixture(vs_mixture *mixture);

/* Finite even where a component's is not. */
double vs_mixture_sd(const vs_mixture *mixture);

/* Takes the sampling noise out of a mixture whose true mean and SD are known, and says so. It
 * declines if the SD is further off than noise explains: a rare, wide component is then the cause,
 * and has no bearing on the quantiles. */
bool vs_match_moments(vs_mixture *mixture, double mean, double sd);

typedef enum { VS_LOWER = 1, VS_UPPER = -1 } vs_side;

/* The probability beyond x on that side. */
double vs_mixture_tail(const vs_mixture *mixture, vs_side side, double x);

/* The x with that probability beyond it. `standard` is vs_student_quantile of the probability, or
 * any guess at it. */
double vs_mixture_quantile(const vs_mixture *mixture, vs_side side, double probability,
                           double standard);

/* The z with that probability below it. */
double vs_student_quantile(const vs_student *student, vs_isa isa, double probability);

double vs_mixture_log_density(const vs_mixture *mixture, double x);

/* The probability beyond some x, with its first two derivatives in side * x. */
typedef struct {
    double probability;
    double density;
    double density_slope;
} vs_tail;

/* For student.c, and of X itself. */
VS_DECLARE_PER_ISA(void, vs_sum_tails,
                   (const vs_mixture *mixture, vs_side side, double x, vs_tail *sum));
VS_DECLARE_PER_ISA(double, vs_sum_log_density, (const vs_mixture *mixture, double x));

#endif
