/* The model whose fitted values are nearest to those of given slopes, in weighted least squares. */
#ifndef VS_POSTERIOR_ESTIMATE_NEAREST_H
#define VS_POSTERIOR_ESTIMATE_NEAREST_H

#include "family/member.h"
#include "model/set.h"

/* With no more terms than this, every model is tried. */
enum { VS_NEAREST_ENUMERATED = 15 };

/* Otherwise the search starts from the nearest of the sample, and adds or drops a term for as long
 * as that helps. Only models with mass count. The result's terms belong to the job. */
vs_status vs_nearest_model(vs_job *job, const vs_problem *problem, const double *slopes,
                           vs_model_set sample, vs_model *nearest);

#endif
