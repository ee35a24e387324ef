/* Products of lists of columns, whose rows are padded (family/glm/rows.h). A model's columns lie
 * scattered among the candidates, and these kernels read them in place. */
#ifndef VS_FAMILY_GLM_PRODUCTS_H
#define VS_FAMILY_GLM_PRODUCTS_H

#include "family/glm/likelihood.h"

/* sum = start + the columns times their coefficients. `start` may be `sum`, or NULL for zeros. */
VS_DECLARE_PER_ISA(void, vs_combine_columns,
                   (vs_column_list columns, const double *coefficients, const double *start,
                    size_t rows, double *sum));

/* Fills each column's product with the vector. */
VS_DECLARE_PER_ISA(void, vs_column_products,
                   (vs_column_list columns, const double *vector, size_t rows, double *products));

/* Adds the columns' weighted Gram matrix to a lower triangle that is packed by rows. Polls if the
 * work is long. */
VS_DECLARE_PER_ISA(vs_status, vs_add_weighted_gram,
                   (vs_job * job, vs_column_list columns, const double *weights, size_t rows,
                    double *triangle));

#endif
