#include "model/totals.h"

#include <math.h>
#include <string.h>

#include "math/special.h"

/* How far a weight may pass its size's scale. Rescaling is rare, and no sum can overflow. */
static const double HEADROOM = 40;

vs_status vs_totals_start(vs_job *job, size_t terms, size_t sizes, vs_totals *totals)
{
    const size_t stride = sizes + VS_TOTALS_PADDING;
    double *memory = vs_alloc(job, terms + 2, stride * sizeof *memory);
    VS_TRY(vs_job_status(job));
    *totals = (vs_totals){terms, sizes, stride, memory, memory + stride, memory + 2 * stride, 0};
    vs_totals_clear(totals);
    return VS_OK;
}

void vs_totals_clear(vs_totals *totals)
{
    for (size_t size = 0; size < totals->stride; size++)
        totals->log_scale[size] = -INFINITY;
    memset(totals->mass, 0, (totals->terms + 1) * totals->stride * sizeof(double));
    totals->models = 0;
}

double vs_totals_make_room(vs_totals *totals, size_t size, double log_weight)
{
    const double old = totals->log_scale[size];
    if (!(log_weight > old + HEADROOM))
        return old;
    if (old > -INFINITY) {
        const double factor = exp(old - log_weight);
        totals->mass[size] *= factor;
        for (size_t term = 0; term < totals->terms; term++)
            totals->inclusion[term * totals->stride + size] *= factor;
    }
    totals->log_scale[size] = log_weight;
    return log_weight;
}

void vs_totals_add_model(vs_totals *totals, const size_t *terms, size_t size, double log_weight)
{
    totals->models++;
    if (log_weight == -INFINITY)
        return;
    const double weight = exp(log_weight - vs_totals_make_room(totals, size, log_weight));
    totals->mass[size] += weight;
    for (size_t i = 0; i < size; i++)
        totals->inclusion[terms[i] * totals->stride + size] += weight;
}

void vs_totals_add(vs_totals *totals, const vs_totals *more)
{
    totals->models += more->models;
    for (size_t size = 0; size < more->sizes; size++) {
        if (more->mass[size] == 0)
            continue;
        const double log_scale = more->log_scale[size];
        const double factor = exp(log_scale - vs_totals_make_room(totals, size, log_scale));
        totals->mass[size] += factor * more->mass[size];
        for (size_t term = 0; term < totals->terms; term++)
            totals->inclusion[term * totals->stride + size] +=
                factor * more->inclusion[term * more->stride + size];
    }
}

vs_status vs_totals_finish(vs_job *job, const vs_totals *totals, vs_finished_totals *finished)
{
    const size_t sizes = totals->sizes;
    finished->log_mass = VS_NEW(job, double, sizes);
    finished->inclusion =
        vs_packed(VS_NEW(job, double, sizes * totals->terms), sizes, totals->terms);
    finished->models = totals->models;
    VS_TRY(vs_job_status(job));
    for (size_t size = 0; size < sizes; size++) {
        const double mass = totals->mass[size];
        finished->log_mass[size] = totals->log_scale[size] + log(mass);
        for (size_t term = 0; mass > 0 && term < totals->terms; term++)
            *vs_at(finished->inclusion, size, term) =
                totals->inclusion[term * totals->stride + size] / mass;
    }
    return VS_OK;
}

double vs_log_total_mass(const double *log_prior, const double *log_weight, size_t sizes)
{
    double log_mass = -INFINITY;
    for (size_t size = 0; size < sizes; size++)
        if (log_prior[size] > -INFINITY)
            log_mass = vs_log_add(log_mass, log_prior[size] + log_weight[size]);
    return log_mass;
}

double vs_error_bound(const double *log_prior, const double *log_dropped, size_t sizes,
                      double log_kept)
{
    const double log_mass = vs_log_total_mass(log_prior, log_dropped, sizes);
    return log_mass > -INFINITY ? exp(log_mass - log_kept) : 0;
}
