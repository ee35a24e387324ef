#include "family/average.h"

vs_status vs_model_moments_start(const vs_pass *pass, vs_model_moments *moments)
{
    const size_t side = pass->problem->z.columns;
    *moments = (vs_model_moments){.columns = VS_NEW(pass->job, size_t, side),
                                  .offsets = VS_NEW(pass->job, double, side),
                                  .present = VS_NEW(pass->job, bool, side)};
    return vs_job_status(pass->job);
}

/* Lists after the model's own columns the others that have a reference, whose slopes are 0, and
 * then the response. Returns how many there are in all. */
static size_t complete_offsets(const vs_averager *averager, const vs_model_moments *moments)
{
    const size_t response = vs_response_column(averager->pass.problem);
    for (size_t i = 0; i < moments->count; i++)
        moments->present[moments->columns[i]] = true;

    size_t count = moments->count;
    for (size_t j = 0; j < response; j++) {
        moments->columns[count] = j;
        moments->offsets[count] = -averager->reference[j];
        count += !moments->present[j] & (averager->reference[j] != 0); /* kept, without a branch */
        moments->present[j] = false;
    }
    moments->columns[count] = response;
    moments->offsets[count] = 1;
    return count + 1;
}

vs_status vs_average_model(const vs_averager *averager, vs_model model, double probability,
                           const vs_model_moments *moments)
{
    vs_moment_sums *sums = averager->sums;
    const size_t count = complete_offsets(averager, moments);
    const size_t *columns = moments->columns;
    const double *offsets = moments->offsets;
    const double *covariance = moments->covariance;
    for (size_t i = 0; i < moments->count; i++) {
        double *second = vs_at(sums->second, 0, columns[i]);
        const double offset = offsets[i];
        for (size_t j = 0; j <= i; j++, covariance += moments->step)
            second[columns[j]] += probability * (offset * offsets[j] + *covariance);
    }
    for (size_t i = moments->count; i < count; i++) {
        double *second = vs_at(sums->second, 0, columns[i]);
        const double offset = offsets[i];
        for (size_t j = 0; j <= i; j++)
            second[columns[j]] += probability * offset * offsets[j];
    }
    sums->mass += probability;
    sums->variance += probability * moments->variance;

    const double weight = vs_picker_weigh(&sums->picker, probability);
    return weight > 0 ? vs_picker_keep(&sums->picker, model.terms, model.size, weight) : VS_OK;
}
