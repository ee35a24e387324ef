/* Columns that are exact copies of one another, up to sign. Cross products cannot tell a copy from
 * a column that is merely very close, so without this each look would fit every copy by QR. */
#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "family/gaussian/gram.h"

typedef struct {
    double length; /* of its projection on a random direction, which its copies share */
    size_t column;
} projection;

static int shorter_first(const void *a, const void *b)
{
    const projection *left = a;
    const projection *right = b;
    if (left->length != right->length)
        return left->length < right->length ? -1 : 1;
    return left->column < right->column ? -1 : 1;
}

static vs_status project(const vs_gram *gram, projection *projections)
{
    double *direction = VS_NEW(gram->job, double, gram->z.rows + gram->columns);
    VS_TRY(vs_job_status(gram->job));
    double *products = direction + gram->z.rows;
    vs_random random = vs_random_stream(VS_FIXED_SEED, VS_COPY_PROBE_STREAM);
    for (size_t i = 0; i < gram->z.rows; i++)
        direction[i] = vs_random_uniform(&random) - 0.5;
    vs_gram_apply(gram, direction, products);
    for (size_t j = 0; j < gram->columns; j++)
        projections[j] = (projection){fabs(products[j]), j};
    vs_free(gram->job, direction);
    return VS_OK;
}

/* Two copies of one original must be singular together too, hence the margin. */
static bool are_copies(const vs_gram *gram, size_t a, size_t b)
{
    const double *min_pivot = gram->problem->min_pivot;
    const double limit = fmin(min_pivot[a], min_pivot[b]) / 16;
    const double *x = vs_gram_values(gram, a);
    const double *y = vs_gram_values(gram, b);
    double difference = 0;
    double sum = 0;
    for (size_t i = 0; i < gram->z.rows; i++) {
        difference += (x[i] - y[i]) * (x[i] - y[i]);
        sum += (x[i] + y[i]) * (x[i] + y[i]);
        if (difference >= limit && sum >= limit)
            return false;
    }
    return true;
}

vs_status vs_find_copies(vs_gram *gram)
{
    vs_job *job = gram->job;
    projection *sorted = VS_NEW(job, projection, gram->columns);
    double *original = VS_NEW(job, double, gram->stride);
    VS_TRY(vs_job_status(job));
    VS_TRY(project(gram, sorted));
    qsort(sorted, gram->columns, sizeof *sorted, shorter_first);

    /* The padding keeps the number 0, which no column has. */
    size_t first = 0;
    for (size_t i = 0; i < gram->columns; i++) {
        if (i > 0 && are_copies(gram, sorted[first].column, sorted[i].column))
            gram->original = original;
        else
            first = i;
        original[sorted[i].column] = (double)(first + 1);
    }
    vs_free(job, sorted);
    if (!gram->original)
        vs_free(job, original);
    return vs_poll(job);
}
