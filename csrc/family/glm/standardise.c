#include "family/glm/standardise.h"

#include <string.h>

#include "family/glm/products.h"

typedef struct {
    vs_job *job;
    const vs_data *data;
    const vs_reduction *reduction;
    vs_matrix values;
    const double **null_columns;
    double *coefficients;
} standardiser;

/* Column `to` is the data's column `from`, centred, less its parts `along` the null model's first
 * few columns, and over its length. A length of 0 leaves zeros. */
static void fill_column(const standardiser *self, size_t from, vs_matrix along, double length,
                        size_t to)
{
    if (length == 0)
        return;
    const vs_matrix source = self->data->columns[from];
    const double centre = self->reduction->centre[from];
    double *column = vs_at(self->values, 0, to);
    for (size_t i = 0; i < source.rows; i++)
        column[i] = (*vs_at(source, i, 0) - centre) / length;
    for (size_t i = 0; i < along.rows; i++)
        self->coefficients[i] = -*vs_at(along, i, 0) / length;
    const vs_column_list earlier = {self->null_columns, along.rows};
    VS_DISPATCH(self->job->isa, vs_combine_columns)
    (earlier, self->coefficients, column, self->values.rows, column);
}

vs_status vs_standardise_columns(vs_job *job, const vs_data *data, const vs_reduction *reduction,
                                 vs_matrix values, double *extent)
{
    const size_t k0 = reduction->k0;
    const vs_matrix factor = reduction->null_factor;
    const standardiser self = {
        job, data, reduction, values, VS_NEW(job, const double *, k0), VS_NEW(job, double, k0)};
    VS_TRY(vs_job_status(job));

    for (size_t j = 0; j < values.columns; j++) {
        double *column = vs_at(values, 0, j);
        memset(column, 0, values.rows * sizeof *column);
        if (j == 0) {
            for (size_t i = 0; i < data->rows; i++)
                column[i] = 1 / *vs_at(factor, 0, 0);
        } else if (j < k0) {
            const vs_matrix along = vs_part(factor, 0, j, j, 1);
            fill_column(&self, reduction->kept_fixed[j - 1], along, *vs_at(factor, j, j), j);
        } else {
            const vs_matrix along = vs_column(reduction->projection, j - k0);
            fill_column(&self, data->fixed + j - k0, along, reduction->length[j - k0], j);
        }
        if (j < k0)
            self.null_columns[j] = column;
        extent[j] = vs_extent_of(column, data->rows);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}
