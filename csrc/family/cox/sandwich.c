#include "family/cox/sandwich.h"

#include <math.h>

static const double SLIGHT_WEIGHT = 1e-8;
static const double HOLDING_WEIGHT = 1e6; /* for each row */
static const double LEAST_LOG_RISK = -300;

/* Arrays are by row. By Efron's rule, tied event j of m meets the risk set less j / m of the ties.
 */
typedef struct {
    const vs_observations *observed;
    size_t events;
    double *risk;
    double *mean; /* of the column in hand, at each event */
    double *jump; /* of the hazard, at each event */
    double *weights;
} hazards;

static bool starts_stratum(const vs_observations *observed, size_t i)
{
    return i == 0 || (observed->stratum && observed->stratum[i] != observed->stratum[i - 1]);
}

static bool is_tied(const vs_observations *observed, size_t i)
{
    return i < observed->count && !starts_stratum(observed, i) && observed->y[i] > 0 &&
           observed->y[i - 1] > 0 && observed->time[i] == observed->time[i - 1];
}

static size_t count_events(const vs_observations *observed)
{
    size_t events = 0;
    for (size_t i = 0; i < observed->count; i++)
        events += observed->y[i] > 0;
    return events;
}

size_t vs_cox_sandwich_rows(const vs_observations *observed)
{
    return observed->count + 2 * count_events(observed) + 1;
}

/* An event was listed once for each unit of its weight. */
static void find_risks(const vs_observations *observed, const double *predictor, double *risk)
{
    double highest = -INFINITY;
    for (size_t i = 0; i < observed->count; i++) {
        risk[i] = predictor[i] + (observed->offset ? observed->offset[i] : 0);
        highest = fmax(highest, risk[i]);
    }
    for (size_t i = 0; i < observed->count; i++) {
        const double weight = observed->weights && observed->y[i] == 0 ? observed->weights[i] : 1;
        risk[i] = weight * exp(fmax(risk[i] - highest, LEAST_LOG_RISK));
    }
}

/* A total of weights, and of the weighted values. */
typedef struct {
    double weight;
    double value;
} sums;

static void add(sums *total, double weight, double value)
{
    total->weight += weight;
    total->value += weight * value;
}

/* Down the rows, as the risk sets grow. */
static void find_means(const hazards *self, vs_matrix column)
{
    const vs_observations *observed = self->observed;
    sums earlier = {0};
    size_t end = 0;
    for (size_t first = 0; first < observed->count; first = end) {
        if (starts_stratum(observed, first))
            earlier = (sums){0};
        sums ties = {0};
        for (end = first; end == first || is_tied(observed, end); end++)
            add(&ties, self->risk[end], *vs_at(column, end, 0));
        for (size_t i = first; i < end && observed->y[i] > 0; i++) {
            const double share = (double)(end - i) / (double)(end - first);
            self->jump[i] = 1 / (earlier.weight + share * ties.weight);
            self->mean[i] = (earlier.value + share * ties.value) * self->jump[i];
        }
        earlier.weight += ties.weight;
        earlier.value += ties.value;
    }
}

/* Up the rows, as time passes. Also fills the weights, which are the same for every column. */
static void transform(const hazards *self, vs_matrix column, double *values)
{
    const vs_observations *observed = self->observed;
    find_means(self, column);
    sums hazard = {0};
    size_t event_row = observed->count + self->events;
    size_t first = 0;
    for (size_t end = observed->count; end > 0; end = first) {
        first = end - 1;
        while (is_tied(observed, first))
            first--;
        sums own = hazard;
        sums ties = {0};
        for (size_t i = first; i < end && observed->y[i] > 0; i++) {
            const size_t row = event_row - (end - i) + self->events;
            values[row] = hazard.weight > 0 ? self->mean[i] - hazard.value / hazard.weight : 0;
            self->weights[row] =
                fmax(hazard.weight / (hazard.weight + self->jump[i]), SLIGHT_WEIGHT);
            add(&hazard, self->jump[i], self->mean[i]);
            add(&own, self->jump[i] * (double)(end - i) / (double)(end - first), self->mean[i]);
            add(&ties, 1, self->mean[i]);
        }
        for (size_t i = end; i-- > first;) {
            values[i] = *vs_at(column, i, 0) - own.value / own.weight;
            self->weights[i] = self->risk[i] * own.weight;
            if (observed->y[i] > 0) {
                values[--event_row] = *vs_at(column, i, 0) - ties.value / ties.weight;
                self->weights[event_row] = SLIGHT_WEIGHT;
            }
        }
        if (starts_stratum(observed, first))
            hazard = (sums){0};
    }
    values[observed->count + 2 * self->events] = 0;
}

vs_status vs_make_cox_sandwich(vs_job *job, const vs_observations *observed,
                               const double *predictor, const vs_matrix *columns,
                               const double *codes, vs_cox_sandwich result)
{
    const size_t count = observed->count;
    const hazards self = {.observed = observed,
                          .events = count_events(observed),
                          .risk = VS_NEW(job, double, count),
                          .mean = VS_NEW(job, double, count),
                          .jump = VS_NEW(job, double, count),
                          .weights = result.weights};
    VS_TRY(vs_job_status(job));
    find_risks(observed, predictor, self.risk);
    for (size_t j = 0; j < result.columns.columns; j++) {
        transform(&self, columns[j], vs_at(result.columns, 0, j));
        VS_TRY(vs_poll(job));
    }
    transform(&self, vs_packed((double *)predictor, count, 1), result.response);

    size_t event_row = count;
    for (size_t i = 0; i < count; i++) {
        result.response[i] -= 1;
        result.codes[i] = codes[i];
        if (observed->y[i] > 0) {
            result.response[event_row] += 1 / SLIGHT_WEIGHT;
            result.codes[event_row] = codes[i];
            result.codes[event_row + self.events] = codes[i];
            event_row++;
        }
    }
    const size_t last = count + 2 * self.events;
    result.weights[last] = HOLDING_WEIGHT * (double)count;
    result.codes[last] = 0;
    return VS_OK;
}
