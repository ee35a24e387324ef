#include "posterior/merge.h"

#include "base/streams.h"
#include "math/special.h"
#include "model/picker.h"

/* Finished totals are running ones in which each size's scale is its whole mass. */
static void add_finished(vs_totals *totals, const vs_finished_totals *part, double *mass)
{
    for (size_t size = 0; size < totals->sizes; size++)
        mass[size] = part->log_mass[size] > -INFINITY ? 1 : 0;
    const vs_totals more = {.terms = totals->terms,
                            .sizes = totals->sizes,
                            .stride = totals->sizes,
                            .log_scale = part->log_mass,
                            .mass = mass,
                            .inclusion = part->inclusion.data,
                            .models = part->models};
    vs_totals_add(totals, &more);
}

vs_status vs_merge_shards(vs_job *job, const vs_exact_result *shards, size_t count, size_t keep,
                          vs_exact_result *merged)
{
    const size_t sizes = shards[0].totals.inclusion.rows;
    double *scratch = VS_NEW(job, double, sizes);
    double *log_dropped = VS_NEW(job, double, sizes);
    double *log_cutoff = VS_NEW(job, double, sizes);
    vs_totals totals;
    vs_best best;
    VS_TRY(vs_totals_start(job, shards[0].totals.inclusion.columns, sizes, &totals));
    VS_TRY(vs_best_start(job, keep, sizes, &best));
    for (size_t size = 0; size < sizes; size++) {
        log_dropped[size] = -INFINITY;
        log_cutoff[size] = -INFINITY;
    }
    for (size_t i = 0; i < count; i++) {
        const vs_finished_totals *part = &shards[i].totals;
        add_finished(&totals, part, scratch);
        VS_TRY(vs_best_offer_all(&best, &shards[i].best));
        for (size_t size = 0; size < sizes; size++) {
            log_dropped[size] = vs_log_add(log_dropped[size], part->log_dropped[size]);
            log_cutoff[size] = fmax(log_cutoff[size], part->log_cutoff[size]);
        }
    }
    merged->totals.log_dropped = log_dropped;
    merged->totals.log_cutoff = log_cutoff;
    VS_TRY(vs_totals_finish(job, &totals, &merged->totals));
    return vs_best_finish(&best, &merged->best);
}

vs_status vs_merge_best(vs_job *job, const vs_model_set *runs, size_t count, size_t keep,
                        vs_model_set *merged)
{
    vs_model_set all = {0};
    for (size_t i = 0; i < count; i++)
        VS_TRY(vs_set_add_all(job, &all, &runs[i]));
    VS_TRY(vs_set_merge_repeats(job, &all, fmax)); /* their weights differ only by rounding */
    const size_t largest = all.count > 0 ? all.models[all.count - 1].size : 0;
    vs_best best;
    VS_TRY(vs_best_start(job, keep, largest + 1, &best));
    VS_TRY(vs_best_offer_all(&best, &all));
    return vs_best_finish(&best, merged);
}

/* The law of total covariance, in a form whose terms are all positive semidefinite: nothing
 * cancels, however large the means are. */
static void mix_moments(vs_average *whole, double mass, const vs_average *part, double part_mass)
{
    const size_t p = whole->covariance.rows;
    const double kept = mass / (mass + part_mass);
    const double added = part_mass / (mass + part_mass);
    for (size_t j = 0; j < p; j++)
        for (size_t i = 0; i < p; i++) {
            const double gaps = (part->mean[i] - whole->mean[i]) * (part->mean[j] - whole->mean[j]);
            double *entry = vs_at(whole->covariance, i, j);
            *entry = kept * *entry + added * *vs_at(part->covariance, i, j) + kept * added * gaps;
        }
    for (size_t j = 0; j < p; j++)
        whole->mean[j] = kept * whole->mean[j] + added * part->mean[j];
    whole->variance = kept * whole->variance + added * part->variance;
}

vs_status vs_merge_averages(vs_job *job, const vs_average *parts, const double *shares,
                            size_t count, size_t draws, uint64_t seed, vs_average *merged)
{
    const size_t p = parts[0].covariance.rows;
    *merged = (vs_average){.mean = VS_NEW(job, double, p),
                           .covariance = vs_packed(VS_NEW(job, double, p *p), p, p)};
    VS_TRY(vs_job_status(job));
    vs_random random = vs_random_stream(seed, VS_SHARD_THINNING_STREAM);
    vs_picker picker = {.job = job, .draws = (double)draws, .passed = vs_random_uniform(&random)};
    double mass = 0;
    for (size_t i = 0; i < count; i++) {
        mix_moments(merged, mass, &parts[i], shares[i]);
        mass += shares[i];
        VS_TRY(vs_picker_resample(&picker, &parts[i].sample, shares[i]));
    }
    merged->sample = picker.sample;
    vs_set_scale_to(&merged->sample, 1);
    return VS_OK;
}
