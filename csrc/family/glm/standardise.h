/* Makes the standardised columns of family/glm/rows.h. */
#ifndef VS_FAMILY_GLM_STANDARDISE_H
#define VS_FAMILY_GLM_STANDARDISE_H

#include "data/reduce.h"

/* Fills the packed `values`, which has padded rows and a column for each of the reduction's k0 and
 * each candidate, and each column's extent. The data's response and weights are not read. */
vs_status vs_standardise_columns(vs_job *job, const vs_data *data, const vs_reduction *reduction,
                                 vs_matrix values, double *extent);

#endif
