#include "posterior/equal_spans.h"

#include <math.h>

#include "base/random.h"
#include "data/order.h"

enum { PROBES = 3 };

/* Turning a space through a small angle moves a fingerprint by that angle times a standard normal.
 * The floor covers the rounding in the basis of an ill-conditioned term. */
static const double DEVIATIONS = 10;
static const double LEAST_TOLERANCE = 1e-6;

typedef struct {
    vs_span span;
    const vs_term_list *lists;
    size_t *rank;          /* by list; 0 if it can equal no other */
    vs_matrix fingerprint; /* a row for each list, and a column for each probe */
    double tolerance;
} finder;

/* The largest pivot at which one of the list's columns counts as dependent, or 0 if none can be. */
static double largest_threshold(const vs_problem *problem, vs_term_list list)
{
    double largest = 0;
    for (size_t i = 0; i < list.count; i++) {
        const size_t term = list.terms[i];
        const double *min_pivot = problem->min_pivot + problem->first_column[term];
        for (size_t j = 0; j < vs_term_width(problem, term); j++) {
            const bool is_constant = min_pivot[j] == 1;
            if (!is_constant)
                largest = fmax(largest, min_pivot[j]);
        }
    }
    return largest;
}

static vs_status take_fingerprints(finder *self)
{
    vs_span *span = &self->span;
    const size_t rows = span->problem->z.rows;
    double *probes = VS_NEW(span->job, double, PROBES *rows);
    VS_TRY(vs_job_status(span->job));
    vs_random random = vs_random_stream(VS_FIXED_SEED, VS_SPAN_PROBE_STREAM);
    for (size_t i = 0; i < PROBES * rows; i++)
        probes[i] = vs_random_normal(&random);

    for (size_t i = 0; i < self->fingerprint.rows; i++) {
        const double threshold = largest_threshold(span->problem, self->lists[i]);
        if (threshold == 0)
            continue;
        self->tolerance = fmax(self->tolerance, DEVIATIONS * sqrt(threshold));
        span->rank = 0;
        VS_TRY(vs_span_add(span, self->lists[i]));
        self->rank[i] = span->rank;
        for (size_t probe = 0; probe < PROBES; probe++) {
            const double square = vs_span_square_inside(span, probes + probe * rows);
            *vs_at(self->fingerprint, i, probe) = sqrt(square);
        }
    }
    return VS_OK;
}

static bool agree_in(const finder *self, size_t probe, size_t a, size_t b)
{
    const double gap = *vs_at(self->fingerprint, a, probe) - *vs_at(self->fingerprint, b, probe);
    return fabs(gap) <= self->tolerance;
}

static bool look_alike(const finder *self, size_t a, size_t b)
{
    for (size_t probe = 0; probe < PROBES; probe++)
        if (!agree_in(self, probe, a, b))
            return false;
    return self->rank[a] == self->rank[b];
}

/* Looks among the `count` leaders so far, which are in order of their first fingerprint. */
static vs_status find_leader(finder *self, const size_t *leaders, size_t count, size_t list,
                             size_t *leader)
{
    for (size_t i = count; i > 0 && agree_in(self, 0, leaders[i - 1], list); i--) {
        const size_t other = leaders[i - 1];
        if (!look_alike(self, other, list))
            continue;
        self->span.rank = 0;
        VS_TRY(vs_span_add(&self->span, self->lists[other]));
        VS_TRY(vs_span_add(&self->span, self->lists[list]));
        if (self->span.rank == self->rank[other]) {
            *leader = other;
            break;
        }
    }
    return vs_poll(self->span.job);
}

vs_status vs_find_equal_spans(vs_job *job, const vs_problem *problem, const vs_term_list *lists,
                              size_t count, size_t *leader)
{
    finder self = {.span = {.job = job, .problem = problem},
                   .lists = lists,
                   .rank = VS_NEW(job, size_t, count),
                   .fingerprint = vs_packed(VS_NEW(job, double, count *PROBES), count, PROBES),
                   .tolerance = LEAST_TOLERANCE};
    size_t *leaders = VS_NEW(job, size_t, count);
    VS_TRY(vs_job_status(job));
    VS_TRY(take_fingerprints(&self));

    size_t *order = NULL;
    VS_TRY(vs_order_numbers(job, vs_column(self.fingerprint, 0), false, &order));
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t list = order[i];
        leader[list] = list;
        if (self.rank[list] == 0)
            continue;
        VS_TRY(find_leader(&self, leaders, found, list, &leader[list]));
        if (leader[list] == list)
            leaders[found++] = list;
    }
    return VS_OK;
}
