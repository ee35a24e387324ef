/* What the files of this family share: its data, one thread's scratch space, and the functions that
 * glm.c lists in the family. */
#ifndef VS_FAMILY_GLM_SCRATCH_H
#define VS_FAMILY_GLM_SCRATCH_H

#include "family/family.h"
#include "family/glm/null_model.h"
#include "model/least_squares.h"
#include "prior/bf_table.h"

typedef struct {
    const vs_g_prior *prior;
    vs_rows rows;
    vs_null_model null;

    /* For posteriors, which are in the units of the working response. */
    double response_length;
    double *null_origin; /* its coefficients on all k0 of the null model's columns */
} vs_glm_data;

/* An estimate that a sampler's fits start from, for whichever of its columns they hold. */
typedef struct {
    vs_null_estimate null;
    double *slopes; /* by column of z */
} vs_anchor;

typedef struct {
    vs_job *job;
    const vs_problem *problem;
    const vs_glm_data *data;
    const vs_anchor *anchor; /* or NULL */
    vs_bf_table table;
    vs_model_fit rank; /* by QR of z */
    vs_solver solver;
    vs_careful_fit careful;

    /* By the number of a stub's terms that a model holds. The first serves lone models, too. */
    vs_iterate iterates[VS_MAX_STUB_TERMS + 1];

    struct vs_glm_bounding *bounding; /* these three are NULL until needed */
    struct vs_glm_estimating *estimating;
    double *weighted_column;
} vs_glm;

/* A model's maximum. */
typedef struct {
    double deviance;
    size_t rank;
    bool has_mass;
} vs_glm_fit;

/* score.c */

/* Fits a model from the anchor or the null model, in the first iterate, which also watches the
 * columns of `watched`. The result depends on nothing else. A model without mass is fitted only if
 * `must_fit`. */
vs_status vs_glm_fit_model(vs_glm *self, vs_model model, vs_model watched, bool must_fit,
                           vs_glm_fit *fit);

/* From an iterate that holds its quadratic model. */
vs_status vs_glm_deviance(vs_glm *self, vs_iterate *iterate, double *deviance);

/* A failure is in the job. */
double vs_glm_log_bf_of(vs_glm *self, size_t rank, double deviance);

vs_status vs_glm_log_bf(void *scratch, const vs_model *models, size_t count, double *log_bf);
vs_status vs_glm_model_deviance(void *scratch, vs_model model, double *deviance);

/* anchor.c */
vs_status vs_glm_find_anchor(vs_job *job, const vs_problem *problem, const void **shared);

/* screen.simd.c */
VS_DECLARE_PER_ISA(vs_status, vs_glm_screen, (void *scratch, vs_model model, double *promise));

/* subtrees.c */
extern const vs_subtrees vs_glm_subtrees;

/* The rough time of one fit with so many candidate columns, from a warm start. */
double vs_glm_fit_seconds(const vs_glm_data *data, size_t columns);

/* posterior.c */
vs_status vs_glm_posterior(void *scratch, vs_model model, vs_member *member,
                           vs_shrinkage *shrinkage);

#endif
