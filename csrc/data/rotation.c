#include "data/rotation.h"

#include "base/random.h"
#include "math/elementwise.h"
#include "math/linear.h"

/* Fills `mixtures` with random combinations of z's columns. They span what those columns span. */
static vs_status mix_columns(vs_job *job, vs_matrix z, vs_matrix mixtures)
{
    const vs_matrix weights = vs_new_matrix(job, z.columns, mixtures.columns);
    VS_TRY(vs_job_status(job));
    vs_random random = vs_random_stream(VS_FIXED_SEED, VS_COLUMN_MIXING_STREAM);
    for (size_t j = 0; j < weights.columns; j++) {
        for (size_t i = 0; i < weights.rows; i++)
            *vs_at(weights, i, j) = vs_random_uniform(&random) - 0.5;
        VS_TRY(vs_poll(job));
    }
    VS_TRY(vs_multiply(job, z, weights, mixtures));
    vs_free(job, weights.data);
    return VS_OK;
}

/* Q'z, for an orthonormal basis Q that z's columns alone determine. The first columns of a wide z
 * need not span the rest, so Q comes from the QR of mixtures of them all. */
static vs_status rotate_wide(vs_job *job, vs_matrix z, vs_matrix rotated)
{
    const size_t rows = z.rows;
    const size_t width = rows + z.columns;
    const vs_matrix both = vs_new_matrix(job, rows, width);
    const vs_matrix top = vs_new_matrix(job, rows, width);
    VS_TRY(vs_job_status(job));
    VS_TRY(mix_columns(job, z, vs_part(both, 0, 0, rows, rows)));
    VS_TRY(vs_copy_matrix(job, z, vs_part(both, 0, rows, rows, z.columns)));
    VS_TRY(vs_absorb_rows(job, top, both));
    return vs_copy_matrix(job, vs_part(top, 0, rows, rows, z.columns), rotated);
}

vs_status vs_rotate_rows(vs_job *job, vs_matrix z, vs_matrix rotated)
{
    if (z.rows >= z.columns)
        return vs_qr_triangle(job, z, rotated);
    return rotate_wide(job, z, rotated);
}
