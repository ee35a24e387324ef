#include "posterior/estimate/pairs.h"

vs_status vs_count_pairs(vs_job *job, size_t terms, vs_model_set sample, vs_model chosen,
                         vs_pair_table table)
{
    size_t *holder = VS_NEW(job, size_t, terms); /* 1 + the last model that held each term */
    double *present = VS_NEW(job, double, chosen.size);
    VS_TRY(vs_job_status(job));
    for (size_t m = 0; m < sample.count; m++) {
        for (size_t i = 0; i < sample.models[m].size; i++)
            holder[sample.models[m].terms[i]] = m + 1;
        for (size_t i = 0; i < chosen.size; i++)
            present[i] = holder[chosen.terms[i]] == m + 1;
        for (size_t j = 0; j < chosen.size; j++) {
            double *with_row = vs_at(present[j] > 0 ? table.both : table.only, 0, j);
            double *neither = vs_at(table.neither, 0, j);
            const double weight = sample.weights[m];
            const double weight_without = weight * (1 - present[j]);
            for (size_t i = 0; i < chosen.size; i++) {
                with_row[i] += weight * present[i];
                neither[i] += weight_without * (1 - present[i]);
            }
        }
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}
