#include "prior/effective/product.h"

#include "math/matrix.h"
#include "math/special.h"

/* So far below a sum's largest term, even a million others change no bit of it. */
static const double NEGLIGIBLE = 52;

enum { SUMS_PER_POLL = 16 };

vs_status vs_product_start(vs_job *job, const size_t *terms, size_t count, size_t top,
                           vs_product *product)
{
    vs_factor *nodes = VS_NEW(job, vs_factor, 2 * count);
    VS_TRY(vs_job_status(job));
    size_t length = 0;
    for (size_t i = 2 * count - 1; i >= 1; i--) {
        const bool is_factor = i >= count;
        const size_t degree =
            is_factor ? terms[i - count] : nodes[2 * i].degree + nodes[2 * i + 1].degree;
        nodes[i].degree = vs_least(degree, top);
        length += 2 * (nodes[i].degree + 1);
    }
    double *next = VS_NEW(job, double, length);
    VS_TRY(vs_job_status(job));
    for (size_t i = 1; i < 2 * count; i++) {
        nodes[i].inside = next;
        nodes[i].outside = next + nodes[i].degree + 1;
        next += 2 * (nodes[i].degree + 1);
    }
    *product = (vs_product){job, count, nodes, nodes + count, nodes + 1};
    return VS_OK;
}

void vs_product_free(vs_product *product)
{
    vs_free(product->job, product->whole->inside);
    vs_free(product->job, product->nodes);
}

/* The log of the sum of e^(a[i] + b[i step]). */
static double log_dot(const double *a, const double *b, ptrdiff_t step, size_t count)
{
    double largest = -INFINITY;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
        const double term = a[i] + b[i * step];
        largest = term > largest ? term : largest;
    }
    if (count == 1)
        return largest;

    double sum = 0;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
        const double term = a[i] + b[i * step];
        if (term > largest - NEGLIGIBLE)
            sum += exp(term - largest);
    }
    return largest + log(sum);
}

vs_status vs_multiply_out(const vs_product *product)
{
    for (size_t i = product->count; i-- > 1;) {
        const vs_factor *both = &product->nodes[i];
        const vs_factor *a = &product->nodes[2 * i];
        const vs_factor *b = &product->nodes[2 * i + 1];
        for (size_t k = 0; k <= both->degree; k++) {
            const size_t low = k > b->degree ? k - b->degree : 0;
            const size_t high = vs_least(k, a->degree);
            both->inside[k] = log_dot(a->inside + low, b->inside + (k - low), -1, high - low + 1);
            if (k % SUMS_PER_POLL == 0)
                VS_TRY(vs_poll(product->job));
        }
    }
    return VS_OK;
}

vs_status vs_pass_down(const vs_product *product)
{
    for (size_t i = 2; i < 2 * product->count; i++) {
        const vs_factor *own = &product->nodes[i];
        const vs_factor *other = &product->nodes[i ^ 1];
        const vs_factor *both = &product->nodes[i / 2];
        for (size_t k = 0; k <= own->degree; k++) {
            const size_t count = vs_least(other->degree, both->degree - k) + 1;
            own->outside[k] = log_dot(other->inside, both->outside + k, 1, count);
            if (k % SUMS_PER_POLL == 0)
                VS_TRY(vs_poll(product->job));
        }
    }
    return VS_OK;
}

double vs_log_total(const vs_factor *factor)
{
    return log_dot(factor->inside, factor->outside, 1, factor->degree + 1);
}

void vs_set_binomial(const vs_factor *factor, size_t terms, double cost)
{
    vs_running_sum log_choose = {0};
    factor->inside[0] = 0;
    for (size_t k = 1; k <= factor->degree; k++) {
        const double log_step = log((double)(terms - k + 1) / (double)k);
        factor->inside[k] = vs_running_add(&log_choose, log_step) - (double)k * cost;
    }
}

double vs_binomial_inclusion(const vs_factor *factor, size_t terms)
{
    const double log_total = vs_log_total(factor);
    if (terms == 0 || log_total == -INFINITY)
        return 0;
    double mass = 0;
    double mean = 0;
    for (size_t k = 0; k <= factor->degree; k++) {
        const double probability = exp(factor->inside[k] + factor->outside[k] - log_total);
        mass += probability;
        mean += (double)k * probability;
    }
    return mean / mass / (double)terms;
}
