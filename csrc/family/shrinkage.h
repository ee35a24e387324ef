/* One model's posterior of the shrinkage t = 1 / (1 + g), as masses on a few hundred points that
 * integrate smooth functions to about 1e-12, and the short Gauss rules that follow from them. */
#ifndef VS_FAMILY_SHRINKAGE_H
#define VS_FAMILY_SHRINKAGE_H

#include "base/job.h"
#include "prior/g_prior.h"

typedef struct {
    double t;
    double mass;
} vs_point;

/* Reused from one model to the next; start it as {.job}. Its memory belongs to the job. */
typedef struct {
    vs_job *job;
    vs_point *points; /* their masses sum to 1 */
    size_t count;
    size_t room;
    double mean;
    double variance;
} vs_shrinkage;

/* A family sets `count` to 0, adds points with masses in any scale, and then normalises them, which
 * fails if none has any. */
void vs_add_shrinkage(vs_shrinkage *shrinkage, double t, double log_mass);
vs_status vs_normalise_shrinkage(vs_shrinkage *shrinkage);

/* All that, for a model of this rank and Q under a prior on g. */
vs_status vs_find_g_shrinkage(const vs_g_prior *prior, size_t rank, double q,
                              vs_shrinkage *shrinkage);

enum { VS_MOST_NODES = 16 };

/* Fills `nodes` with a Gauss rule of at most `*count` points, and says how many. The rule is in
 * log(q + t gain), the log of sigma's squared scale, which is tame where t has a heavy tail. */
vs_status vs_gauss_rule(const vs_shrinkage *shrinkage, double q, double gain, vs_point *nodes,
                        size_t *count);

/* The t at which the running mass passes `uniform`. */
double vs_shrinkage_at(const vs_shrinkage *shrinkage, double uniform);

#endif
