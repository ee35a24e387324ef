#include "search/sample/record.h"

#include "math/special.h"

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
    for (size_t size = 0; size < record->sizes; size++) {
        const bool was_reached = record->time[size] > 0 || record->held[size];
        factor[size] = 0;
        if (was_reached && total > -INFINITY)
            factor[size] = fmin(exp(log_ratio(record, log_prior, size) - total), 1e300);
    }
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
        if (size < record->sizes && record->time[size] > 0) {
            seen = size;
        } else if (log_prior[size] > -INFINITY) {
            const double log_time = log_step - M_LN2 * fabs((double)size - (double)seen);
            unseen += exp(log_time + log_prior[size] - record->log_prior[size] - total);
        }
    }
    return total > -INFINITY ? fmin(unseen, 1) : 1;
}
