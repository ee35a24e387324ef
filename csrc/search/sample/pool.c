#include "search/sample/pool.h"

#include "math/special.h"

/* A term that is nearly always in or out counts as having this variance, in the diagnostics. */
static const double LEAST_VARIANCE = 0.01;

static double log_ratio(const vs_record *record, const double *log_prior, size_t size)
{
    return record->log_prior[size] > -INFINITY ? log_prior[size] - record->log_prior[size]
                                               : -INFINITY;
}

static double log_total(const vs_record *record, const double *log_prior)
{
    double sum = -INFINITY;
    for (size_t size = 0; size < record->sizes; size++)
        if (record->time[size] > 0)
            sum = vs_log_add(sum, log(record->time[size]) + log_ratio(record, log_prior, size));
    return sum;
}

double vs_record_factors(const vs_record *record, const double *log_prior, double *factor)
{
    const double total = log_total(record, log_prior);
    for (size_t size = 0; size < record->sizes; size++)
        factor[size] = total > -INFINITY && (record->time[size] > 0 || record->held[size])
                           ? fmin(exp(log_ratio(record, log_prior, size) - total), 1e300)
                           : 0;
    return total > -INFINITY ? total - log_total(record, record->log_prior) : -INFINITY;
}

/* Past the sizes seen, the old probability is taken to start at one iteration's worth and to halve
 * at each step. */
double vs_record_unseen(const vs_record *record, const double *log_prior, size_t largest)
{
    const double log_step = log_total(record, record->log_prior) - log(record->iterations);
    const double total = log_total(record, log_prior);
    size_t seen = 0;
    while (seen < record->sizes && !(record->time[seen] > 0))
        seen++;
    double unseen = 0;
    for (size_t size = 0; size <= largest; size++) {
        if (size < record->sizes && record->time[size] > 0)
            seen = size;
        else if (log_prior[size] > -INFINITY)
            unseen += exp(log_step - M_LN2 * fabs((double)size - (double)seen) + log_prior[size] -
                          record->log_prior[size] - total);
    }
    return total > -INFINITY ? fmin(unseen, 1) : 1;
}

/* Sums over the chains, each with its share of the iterations. */
typedef struct {
    double *factor, *estimate; /* of the chain in hand */
    double *squares, *within;  /* by term */
    double shares, squared_shares;
} sums;

static void add_record(const vs_record *record, double share, size_t terms, sums *so_far,
                       vs_pooled *pooled)
{
    double *estimate = so_far->estimate, time = 0, spread = 0;
    for (size_t term = 0; term < terms; term++)
        estimate[term] = 0;
    for (size_t size = 0; size < record->sizes; size++) {
        const double factor = so_far->factor[size], *held = record->held[size];
        pooled->size_pmf[size] += share * factor * record->time[size];
        time += record->time[size];
        spread += factor * record->time[size] * factor;
        for (size_t term = 0; held && term < terms; term++)
            estimate[term] += factor * held[term];
        for (size_t term = 0; held && pooled->held && term < terms; term++)
            pooled->held[term * pooled->sizes + size] += share * factor * held[term];
    }
    /* Uneven importance weights inflate a variance by their mean square. */
    const double inflation = time * spread;
    for (size_t term = 0; term < terms; term++) {
        pooled->inclusion[term] += share * estimate[term];
        so_far->squares[term] += share * estimate[term] * estimate[term];
        so_far->within[term] += share * share * inflation * record->variance[term];
    }
    so_far->shares += share;
    so_far->squared_shares += share * share;
}

/* A term's error is the larger of what its chains' batches and its chains' differences suggest.
 * Chains that met nothing with mass could be off by anything. */
static void finish(const sums *total, size_t terms, vs_pooled *pooled)
{
    const double shares = total->shares, missing = 1 - shares;
    const double evenness = total->squared_shares / (shares * shares);
    double largest_within = 0, largest_between = 0;
    for (size_t term = 0; term < terms; term++) {
        const double mean = pooled->inclusion[term] / shares;
        const double spread = fmax(total->squares[term] / shares - mean * mean, 0);
        const double between = evenness < 1 - 1e-9 ? spread * evenness / (1 - evenness) : 0;
        const double within = total->within[term] / (shares * shares);
        const double error =
            fmin(fmax(sqrt(fmax(within, between)), missing > 1e-9 ? missing : 0), 0.5);
        const double p = pooled->inclusion[term] = fmin(mean, 1);
        pooled->error[term] = error;
        pooled->largest_error = fmax(pooled->largest_error, error);
        pooled->r_hat =
            fmax(pooled->r_hat,
                 sqrt(1 + between / evenness / fmax(p * (1 - p) - spread, LEAST_VARIANCE)));
        pooled->effective_size =
            fmin(pooled->effective_size, fmax(p * (1 - p), LEAST_VARIANCE) / (error * error));
        largest_within = fmax(largest_within, within);
        largest_between = fmax(largest_between, between);
    }
    pooled->discord = largest_between > 0 ? largest_between / largest_within : 0;
    for (size_t size = 0; size < pooled->sizes; size++)
        pooled->size_pmf[size] /= shares;
    for (size_t i = 0; pooled->held && i < terms * pooled->sizes; i++)
        pooled->held[i] /= shares;
    pooled->log_evidence -= log(shares);
}

vs_status vs_pool(vs_job *job, const vs_record *records, size_t count, size_t terms,
                  const double *log_prior, vs_pooled *pooled)
{
    double *memory = VS_NEW(job, double, 3 * terms + pooled->sizes), iterations = 0;
    VS_TRY(vs_job_status(job));
    sums total = {memory + 3 * terms, memory, memory + terms, memory + 2 * terms, 0, 0};
    for (size_t i = 0; i < count; i++)
        iterations += records[i].iterations;
    pooled->log_evidence = -INFINITY;
    pooled->largest_error = pooled->discord = 0;
    pooled->r_hat = 1;
    pooled->effective_size = iterations * (double)(terms + 1);
    for (size_t i = 0; i < count; i++) {
        const double share = records[i].iterations / iterations;
        const double log_change = vs_record_factors(&records[i], log_prior, total.factor);
        if (!(log_change > -INFINITY && share > 0))
            continue;
        add_record(&records[i], share, terms, &total, pooled);
        pooled->log_evidence =
            vs_log_add(pooled->log_evidence, log(share) + records[i].log_evidence + log_change);
        VS_TRY(vs_poll(job));
    }
    if (total.shares > 0)
        finish(&total, terms, pooled);
    else
        pooled->largest_error = 0.5;
    vs_free(job, memory);
    return VS_OK;
}

/* Chances can reach one size further than any chain went. They count with the size below. */
void vs_pooled_to_totals(vs_pooled *pooled, size_t terms, const double *log_prior)
{
    double *pmf = pooled->size_pmf;
    for (size_t term = 0; term < terms; term++) {
        double *held = pooled->held + term * pooled->sizes, stray = 0;
        for (size_t size = pooled->sizes; size-- > 0;) {
            stray += held[size];
            held[size] = pmf[size] > 0 ? stray / pmf[size] : 0;
            stray = pmf[size] > 0 ? 0 : stray;
        }
    }
    for (size_t size = 0; size < pooled->sizes; size++)
        pmf[size] =
            pmf[size] > 0 ? log(pmf[size]) + pooled->log_evidence - log_prior[size] : -INFINITY;
}

/* Newton's method, on the tilt's exponent. A mean that only a strong tilt reaches is not worth
 * reaching. */
void vs_tilt_sizes(double *pmf, size_t sizes, double mean)
{
    for (int step = 0; step < 8; step++) {
        double offset = 0, square = 0, sum = 0;
        for (size_t size = 0; size < sizes; size++) {
            offset += pmf[size] * ((double)size - mean);
            square += pmf[size] * ((double)size - mean) * ((double)size - mean);
        }
        const double variance = square - offset * offset;
        if (!(offset * offset < variance / 4 && fabs(offset) < variance))
            return;
        for (size_t size = 0; size < sizes; size++)
            if (pmf[size] > 0)
                sum += pmf[size] *= exp(fmin(-offset / variance * ((double)size - mean), 30));
        for (size_t size = 0; size < sizes; size++)
            pmf[size] /= sum;
    }
}
