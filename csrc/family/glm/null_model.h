/* The null model's fit, from which every other starts. */
#ifndef VS_FAMILY_GLM_NULL_MODEL_H
#define VS_FAMILY_GLM_NULL_MODEL_H

#include "family/glm/careful.h"

typedef struct {
    double *coefficients; /* of the null model's columns that have any */
    double dispersion;
} vs_null_estimate;

/* Memory belongs to the job. */
typedef struct {
    double least_loss;
    vs_null_estimate best;

    /* The same, unless the `always` columns separate the rows. It is then the mode under a weak
     * normal prior, whose precision is the triangle `penalty`, which is otherwise NULL. */
    vs_null_estimate finite;
    double *penalty;
} vs_null_model;

vs_status vs_fit_null_model(vs_job *job, const vs_rows *rows, vs_null_model *null);

/* Starts an iterate at an estimate, with the null model's columns and room for `more`. */
vs_status vs_start_at_null(vs_job *job, const vs_rows *rows, vs_null_estimate estimate, size_t more,
                           vs_iterate *iterate);

/* The weighted least-squares problem that stands for the likelihood near the null model: a positive
 * weight and a working response for each of the first `count` rows. */
vs_status vs_working_problem(vs_job *job, const vs_rows *rows, const vs_null_model *null,
                             size_t count, double *weights, double *response);

#endif
