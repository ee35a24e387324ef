#include "posterior/estimate/outcome.h"

#include <math.h>

#include "math/special.h"

/* Shapes are kept within what the incomplete beta takes. */
static const double MOST_SHAPE = 1e10;
static const double LEAST_SHAPE = 1e-10;

/* Past this mean a count is as good as continuous, and normal if it also varies this little. */
static const double LARGE_MEAN = 1e8;
static const double NORMAL_VARIATION = 1e-3;

double vs_inverse_link(vs_link link, double predictor)
{
    if (link == VS_LOGIT_LINK)
        return 1 / (1 + exp(-predictor));
    return link == VS_LOG_LINK ? exp(predictor) : predictor;
}

static double bounded_shape(double shape)
{
    return fmax(fmin(shape, MOST_SHAPE), LEAST_SHAPE);
}

double vs_successes_log_probability(vs_mean_response probability, double successes, double trials)
{
    return successes * log(probability.mean) + (trials - successes) * log(probability.complement);
}

vs_new_count vs_new_count_of(vs_mean_response rate, double alpha)
{
    const double variation = rate.mean > 0 ? rate.sd / rate.mean : 0;
    return (vs_new_count){rate.mean, alpha + (1 + alpha) * variation * variation};
}

double vs_count_sd(vs_new_count count)
{
    return sqrt(count.mean) * sqrt(1 + count.alpha * count.mean);
}

double vs_count_log_probability(vs_new_count count, double y)
{
    const double shape = 1 / count.alpha;
    const double log_zero = -shape * log1p(count.mean / shape);
    if (y == 0)
        return log_zero;
    return log_zero - y * log1p(shape / count.mean) - log(y) - vs_log_beta(shape, y);
}

static double probability_up_to(vs_new_count count, double y)
{
    const double shape = bounded_shape(1 / count.alpha);
    const double log_whole = vs_log_beta(shape, y + 1);
    const double total = shape + count.mean;
    /* The smaller of the two fractions keeps its digits. */
    if (shape < count.mean)
        return exp(vs_log_incomplete_beta(shape / total, shape, y + 1) - log_whole);
    return -expm1(vs_log_incomplete_beta(count.mean / total, y + 1, shape) - log_whole);
}

/* Widens a bracket from the guess, and then halves it. The answer is above `low`. */
static double search_quantile(vs_new_count count, double probability, double guess)
{
    double low = guess - 1;
    double high = guess;
    double step = 1;
    while (probability_up_to(count, high) < probability) {
        low = high;
        high += step;
        step *= 2;
    }
    const bool has_risen = high > guess;
    while (!has_risen && low >= 0 && probability_up_to(count, low) >= probability) {
        high = low;
        low = fmax(low - step, -1);
        step *= 2;
    }
    while (high - low > 1) {
        const double middle = floor((low + high) / 2);
        if (probability_up_to(count, middle) < probability)
            low = middle;
        else
            high = middle;
    }
    return high;
}

double vs_count_quantile(vs_new_count count, double probability, double standard)
{
    const double sd = vs_count_sd(count);
    if (!isfinite(sd))
        return NAN;
    const double normal = fmax(round(count.mean + standard * sd), 0);
    if (count.mean <= LARGE_MEAN)
        return search_quantile(count, probability, fmin(normal, 10 * LARGE_MEAN));
    if (sd < NORMAL_VARIATION * count.mean)
        return normal;
    const vs_new_count smaller = {LARGE_MEAN, count.alpha + 1 / count.mean - 1 / LARGE_MEAN};
    return round(search_quantile(smaller, probability, LARGE_MEAN) * (count.mean / LARGE_MEAN));
}
