#include "search/sample/estimates.h"

#include "math/matrix.h"
#include "math/special.h"

/* A term that is nearly always in or out counts as having this variance, in the diagnostics. */
static const double LEAST_VARIANCE = 0.01;

/* No probability has a larger standard error. */
static const double LARGEST_ERROR = 0.5;

/* Of the ratio of two estimates of one variance: eight chains that agree pass it once in 200. */
static const double BEYOND_LUCK = 3;

/* Sums over the chains, each with its share of the iterations. */
typedef struct {
    double *factor;   /* by size, of the chain in hand */
    double *estimate; /* by term, likewise */
    double *squares;  /* by term, of the estimates */
    double *within;   /* by term, of their variances */
    double shares;
    double squared_shares;
} sums;

static void add_record(const vs_record *record, double share, size_t terms, sums *so_far,
                       vs_pooled *pooled)
{
    double *estimate = so_far->estimate;
    double time = 0;
    double squared_factors = 0;
    for (size_t term = 0; term < terms; term++)
        estimate[term] = 0;
    for (size_t size = 0; size < record->sizes; size++) {
        const double factor = so_far->factor[size];
        const double *held = record->held[size];
        pooled->size_pmf[size] += share * factor * record->time[size];
        time += record->time[size];
        squared_factors += factor * record->time[size] * factor;
        if (!held)
            continue;
        for (size_t term = 0; term < terms; term++)
            estimate[term] += factor * held[term];
        for (size_t term = 0; pooled->held && term < terms; term++)
            pooled->held[term * pooled->sizes + size] += share * factor * held[term];
    }
    /* Uneven importance weights inflate a variance by their mean square. */
    const double inflation = time * squared_factors;
    for (size_t term = 0; term < terms; term++) {
        pooled->inclusion[term] += share * estimate[term];
        so_far->squares[term] += share * estimate[term] * estimate[term];
        so_far->within[term] += share * share * inflation * record->variance[term];
    }
    so_far->shares += share;
    so_far->squared_shares += share * share;
}

/* The chains' batches give a steady estimate of a variance, which is too low if the chains are
 * slow. Their differences give a fair one, but on few degrees of freedom, so that among many terms
 * some are twice too high by luck. They count for half, and in full once they are beyond luck. */
static double pooled_variance(double within, double between)
{
    const double blend = (within + between) / 2;
    return fmax(within, between > BEYOND_LUCK * within ? between : blend);
}

/* The share of chains that met nothing with mass could be off by anything. */
static double monte_carlo_standard_error(double within, double between, double missing_share)
{
    double error = sqrt(pooled_variance(within, between));
    if (missing_share > 1e-9)
        error = fmax(error, missing_share);
    return fmin(error, LARGEST_ERROR);
}

/* Gelman and Rubin's (1992), from the variance of the chains' means and that inside a chain. */
static double potential_scale_reduction(double variance_of_means, double variance_in_chain)
{
    return sqrt(1 + variance_of_means / fmax(variance_in_chain, LEAST_VARIANCE));
}

static double effective_sample_size(double variance, double standard_error)
{
    return fmax(variance, LEAST_VARIANCE) / (standard_error * standard_error);
}

static void finish(const sums *total, size_t terms, vs_pooled *pooled)
{
    const double shares = total->shares;
    const double per_chain = total->squared_shares / (shares * shares); /* 1 / chains, if equal */
    const bool has_several = per_chain < 1 - 1e-9;
    double largest_within = 0;
    double largest_between = 0;
    for (size_t term = 0; term < terms; term++) {
        const double mean = pooled->inclusion[term] / shares;
        const double spread = fmax(total->squares[term] / shares - mean * mean, 0);
        const double between = has_several ? spread * per_chain / (1 - per_chain) : 0;
        const double within = total->within[term] / (shares * shares);
        const double p = fmin(mean, 1);
        const double error = monte_carlo_standard_error(within, between, 1 - shares);
        const double r_hat = potential_scale_reduction(between / per_chain, p * (1 - p) - spread);
        const double effective_size = effective_sample_size(p * (1 - p), error);

        pooled->inclusion[term] = p;
        pooled->error[term] = error;
        pooled->largest_error = fmax(pooled->largest_error, error);
        pooled->r_hat = fmax(pooled->r_hat, r_hat);
        pooled->effective_size = fmin(pooled->effective_size, effective_size);
        largest_within = fmax(largest_within, within);
        largest_between = fmax(largest_between, between);
    }
    pooled->between_within_ratio = largest_between > 0 ? largest_between / largest_within : 0;
    for (size_t size = 0; size < pooled->sizes; size++)
        pooled->size_pmf[size] /= shares;
    for (size_t i = 0; pooled->held && i < terms * pooled->sizes; i++)
        pooled->held[i] /= shares;
    pooled->log_evidence -= log(shares);
}

vs_status vs_pool_chains(vs_job *job, const vs_records *chains, const double *log_prior,
                         vs_pooled *pooled)
{
    const size_t terms = chains->terms;
    double *memory = VS_NEW(job, double, 3 * terms + chains->sizes);
    VS_TRY(vs_job_status(job));
    sums total = {.estimate = memory,
                  .squares = memory + terms,
                  .within = memory + 2 * terms,
                  .factor = memory + 3 * terms};
    double iterations = 0;
    for (size_t i = 0; i < chains->count; i++)
        iterations += chains->records[i].iterations;
    pooled->log_evidence = -INFINITY;
    pooled->largest_error = 0;
    pooled->between_within_ratio = 0;
    pooled->r_hat = 1;
    pooled->effective_size = iterations * (double)(terms + 1);

    for (size_t i = 0; i < chains->count; i++) {
        const vs_record *record = &chains->records[i];
        const double share = record->iterations / iterations;
        const double log_change = vs_record_factors(record, log_prior, total.factor);
        if (!(log_change > -INFINITY && share > 0))
            continue;
        add_record(record, share, terms, &total, pooled);
        pooled->log_evidence =
            vs_log_add(pooled->log_evidence, log(share) + record->log_evidence + log_change);
        VS_TRY(vs_poll(job));
    }
    if (total.shares > 0)
        finish(&total, terms, pooled);
    else
        pooled->largest_error = LARGEST_ERROR;
    vs_free(job, memory);
    return VS_OK;
}

/* Exponential tilting, by Newton's method on the exponent. A mean that only a strong tilt reaches
 * is not worth reaching. */
static void tilt_to_mean(double *pmf, size_t sizes, double mean)
{
    for (int step = 0; step < 8; step++) {
        double offset = 0;
        double square = 0;
        for (size_t size = 0; size < sizes; size++) {
            const double deviation = (double)size - mean;
            offset += pmf[size] * deviation;
            square += pmf[size] * deviation * deviation;
        }
        const double variance = square - offset * offset;
        if (!(offset * offset < variance / 4 && fabs(offset) < variance))
            return;
        double sum = 0;
        for (size_t size = 0; size < sizes; size++) {
            pmf[size] *= exp(fmin(-offset / variance * ((double)size - mean), 30));
            sum += pmf[size];
        }
        for (size_t size = 0; size < sizes; size++)
            pmf[size] /= sum;
    }
}

vs_status vs_chains_posterior(vs_job *job, const vs_records *chains, const double *log_prior,
                              size_t largest, vs_pooled *pooled)
{
    VS_TRY(vs_pool_chains(job, chains, log_prior, pooled));

    /* This is a better estimate than the sizes visited give. */
    double mean_size = 0;
    for (size_t term = 0; term < chains->terms; term++)
        mean_size += pooled->inclusion[term];
    tilt_to_mean(pooled->size_pmf, pooled->sizes, mean_size);

    double unseen = 0;
    for (size_t i = 0; i < chains->count; i++)
        unseen +=
            vs_record_unseen(&chains->records[i], log_prior, vs_least(largest, chains->terms));
    pooled->unseen = unseen / (double)chains->count;
    return VS_OK;
}

/* Turns P(size, and the term is in) into P(the term is in | size). Chances can reach one size
 * further than any chain went; they count with the size below. */
static void condition_on_size(double *held, const double *pmf, size_t sizes)
{
    double carried = 0;
    for (size_t size = sizes; size-- > 0;) {
        carried += held[size];
        held[size] = 0;
        if (pmf[size] > 0) {
            held[size] = carried / pmf[size];
            carried = 0;
        }
    }
}

vs_status vs_chains_totals(vs_job *job, const vs_records *chains, const double *log_prior,
                           double *log_mass, double *inclusion)
{
    const size_t sizes = chains->sizes;
    vs_pooled pooled = {.sizes = sizes,
                        .size_pmf = VS_NEW(job, double, sizes),
                        .inclusion = VS_NEW(job, double, chains->terms),
                        .error = VS_NEW(job, double, chains->terms),
                        .held = inclusion};
    VS_TRY(vs_pool_chains(job, chains, log_prior, &pooled));
    for (size_t term = 0; term < chains->terms; term++)
        condition_on_size(inclusion + term * sizes, pooled.size_pmf, sizes);
    for (size_t size = 0; size < sizes; size++) {
        const double p = pooled.size_pmf[size];
        log_mass[size] = p > 0 ? log(p) + pooled.log_evidence - log_prior[size] : -INFINITY;
    }
    return VS_OK;
}
