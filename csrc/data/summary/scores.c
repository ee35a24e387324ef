/* Write the factor as [U, L], for the basis and the others. The scores of the basis are U' w, and
 * those of the others L' w + e, where w is standard normal and e has a small variance D. So the
 * scores' precision matrix is A'A, where A takes them to (w, e / sqrt(D)). A score less its
 * prediction is (A'A scores)_j / (A'A)_jj, and its variance is 1 / (A'A)_jj. */
#include "data/summary/scores.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "data/summary/strain.h"
#include "math/dense.h"
#include "math/householder.h"
#include "math/triangle.h"

/* The whole diagonal of A'A would cost as much as the factor. Random probes estimate it, and only
 * the most suspect variables get the exact value. */
enum { PROBES = 24, SHORTLIST = 32 };

static const double IMPOSSIBLE_SDS = 7;
static const double SURPRISING_SDS = 5.5;
static const double LEAST_EFFECT_SIZE = 5; /* the SD of a likely effect, as a score */
static const double FLIPPED_ODDS = 8;

/* All arrays are by place. */
typedef struct {
    vs_job *job;
    const vs_factor *factor;
    size_t rank, order;
    double n;
    double effect_size;
    double *scores;
    double *sd;        /* sqrt(D), outside the basis */
    double *precision; /* the diagonal of A'A: an estimate, unless it is_exact */
    bool *is_exact;
    double *whitened; /* A scores */
    double *gradient; /* A'A scores */
    double *work;     /* order x SHORTLIST */
} judge;

static vs_matrix dependents(const judge *self)
{
    return vs_part(self->factor->r, 0, self->rank, self->rank, self->order - self->rank);
}

/* Replaces each column by A times it. */
static vs_status whiten(const judge *self, vs_matrix columns)
{
    const vs_isa isa = self->job->isa;
    const vs_matrix top = vs_part(columns, 0, 0, self->rank, columns.columns);
    const vs_matrix rest = vs_part(columns, self->rank, 0, self->order - self->rank, top.columns);
    vs_solve_upper_transposed(isa, vs_factor_triangle(self->factor), top);
    VS_TRY(vs_poll(self->job));
    VS_DISPATCH(isa, vs_add_cross_product)(-1, dependents(self), top, rest);
    for (size_t j = 0; j < columns.columns; j++)
        for (size_t i = self->rank; i < self->order; i++)
            *vs_at(columns, i, j) /= self->sd[i];
    return vs_poll(self->job);
}

/* Replaces each column by A' times it. */
static vs_status whiten_transposed(const judge *self, vs_matrix columns)
{
    const vs_isa isa = self->job->isa;
    const vs_matrix top = vs_part(columns, 0, 0, self->rank, columns.columns);
    const vs_matrix rest = vs_part(columns, self->rank, 0, self->order - self->rank, top.columns);
    for (size_t j = 0; j < columns.columns; j++)
        for (size_t i = self->rank; i < self->order; i++)
            *vs_at(columns, i, j) /= self->sd[i];
    VS_DISPATCH(isa, vs_add_product)(-1, dependents(self), rest, top);
    VS_TRY(vs_poll(self->job));
    vs_solve_upper(isa, vs_factor_triangle(self->factor), top);
    return vs_poll(self->job);
}

static vs_status estimate_precision(const judge *self)
{
    const vs_matrix probes = vs_packed(self->work, self->order, PROBES);
    vs_random random = vs_random_stream(VS_FIXED_SEED, VS_SCORE_PROBE_STREAM);
    for (size_t i = 0; i < self->order; i++) {
        const uint64_t signs = vs_random_bits(&random);
        for (size_t j = 0; j < PROBES; j++)
            *vs_at(probes, i, j) = signs >> j & 1 ? 1 : -1;
    }
    VS_TRY(whiten_transposed(self, probes));
    for (size_t i = 0; i < self->order; i++) {
        for (size_t j = 0; j < PROBES; j++)
            self->precision[i] += *vs_at(probes, i, j) * *vs_at(probes, i, j) / PROBES;
        self->is_exact[i] = i >= self->rank;
    }
    return VS_OK;
}

static vs_status follow_scores(const judge *self)
{
    memcpy(self->whitened, self->scores, self->order * sizeof(double));
    VS_TRY(whiten(self, vs_packed(self->whitened, self->order, 1)));
    memcpy(self->gradient, self->whitened, self->order * sizeof(double));
    return whiten_transposed(self, vs_packed(self->gradient, self->order, 1));
}

/* Whether some rows could give these scores: each variable outside the basis must have about the
 * score that the basis implies, and the basis cannot explain more than all of the response. */
static vs_status is_possible(const judge *self, bool *possible)
{
    double *slopes = self->work;
    memcpy(slopes, self->whitened, self->rank * sizeof(double));
    vs_solve_upper(self->job->isa, vs_factor_triangle(self->factor),
                   vs_packed(slopes, self->rank, 1));
    const double amplification = 1 + vs_dot(slopes, slopes, self->rank) / self->n;
    const double r2 = vs_dot(self->whitened, self->whitened, self->rank) / self->n;
    *possible = r2 <= 1 + fmin(2 * self->factor->noise * amplification, 0.25);
    for (size_t i = self->rank; i < self->order; i++)
        *possible = *possible && fabs(self->whitened[i]) <= IMPOSSIBLE_SDS;
    return vs_poll(self->job);
}

/* How many SDs a score lies from its prediction. */
static double surprise(const judge *self, size_t place)
{
    return fabs(self->gradient[place]) / sqrt(self->precision[place]);
}

/* An effect of b moves a score by b sd of its own SDs. A flipped variable has one half the time.
 * An effect far above the variable's own score and its prediction is unlikely, however strong the
 * signals elsewhere, since others would have to cancel it. */
static double log_odds_of_flip(const judge *self, size_t place)
{
    const double sd = 1 / sqrt(self->precision[place]);
    const double as_given = self->gradient[place] * sd;
    const double flipped = as_given - 2 * self->scores[place] / sd;
    const double predicted = self->scores[place] - as_given * sd;
    const double effect = fmax(LEAST_EFFECT_SIZE, fmax(fabs(self->scores[place]), fabs(predicted)));
    const double variance = 1 + effect * sd * effect * sd;
    const double with_effect = -flipped * flipped / variance / 2;
    const double without = (log(variance) - flipped * flipped) / 2;
    const double mixture = fmax(with_effect, without) + log1p(exp(-fabs(with_effect - without)));
    return mixture - M_LN2 + as_given * as_given / variance / 2;
}

static double suspicion_of_flip(const judge *self, size_t place)
{
    const double least = self->is_exact[place] ? SURPRISING_SDS : SURPRISING_SDS / 2;
    return surprise(self, place) > least ? log_odds_of_flip(self, place) : -INFINITY;
}

typedef double measure(const judge *self, size_t place);

/* Among the places whose precision is exact, or among the others; `order` if there is none. */
static size_t highest(const judge *self, measure *suspicion, bool exact)
{
    size_t best = self->order;
    double most = -INFINITY;
    for (size_t place = 0; place < self->order; place++) {
        const double own = self->is_exact[place] == exact ? suspicion(self, place) : -INFINITY;
        if (own > most) {
            most = own;
            best = place;
        }
    }
    return best;
}

static vs_status find_most_suspect(const judge *self, measure *suspicion, size_t *place)
{
    size_t shortlist[SHORTLIST];
    vs_matrix units = vs_packed(self->work, self->order, 0);
    while (units.columns < SHORTLIST) {
        const size_t next = highest(self, suspicion, false);
        if (next == self->order)
            break;
        self->is_exact[next] = true;
        memset(vs_at(units, 0, units.columns), 0, self->order * sizeof(double));
        *vs_at(units, next, units.columns) = 1;
        shortlist[units.columns++] = next;
    }
    if (units.columns > 0)
        VS_TRY(whiten(self, units));
    for (size_t j = 0; j < units.columns; j++)
        self->precision[shortlist[j]] = vs_dot(vs_at(units, 0, j), vs_at(units, 0, j), self->order);
    *place = highest(self, suspicion, true);
    return VS_OK;
}

static vs_suspect describe(const judge *self, size_t place)
{
    const double residual = self->gradient[place] / self->precision[place];
    return (vs_suspect){.variable = self->factor->variable[place],
                        .predicted = self->scores[place] - residual,
                        .sd = 1 / sqrt(self->precision[place]),
                        .log_odds = log_odds_of_flip(self, place)};
}

/* Flips the most suspect score, again and again. Scores that are impossible as they stand need less
 * evidence against them. */
static vs_status undo_flips(const judge *self, bool possible, vs_score_verdict *verdict)
{
    while (verdict->count < VS_MOST_SUSPECTS) {
        size_t place = 0;
        VS_TRY(find_most_suspect(self, suspicion_of_flip, &place));
        if (place == self->order)
            break;
        const vs_suspect suspect = describe(self, place);
        if (suspect.log_odds < (possible ? log(FLIPPED_ODDS) : 0))
            break;
        verdict->kind = VS_SUMMARY_FLIPPED;
        verdict->suspects[verdict->count++] = suspect;
        self->scores[place] = -self->scores[place];
        VS_TRY(follow_scores(self));
        VS_TRY(is_possible(self, &possible));
    }
    return VS_OK;
}

static vs_status start(judge *self, const double *scores)
{
    vs_job *job = self->job;
    const size_t order = self->order;
    self->scores = VS_NEW(job, double, order);
    self->sd = VS_NEW(job, double, order);
    self->precision = VS_NEW(job, double, order);
    self->is_exact = VS_NEW(job, bool, order);
    self->whitened = VS_NEW(job, double, order);
    self->gradient = VS_NEW(job, double, order);
    self->work = vs_alloc(job, order, SHORTLIST * sizeof(double));
    VS_TRY(vs_job_status(job));
    self->effect_size = LEAST_EFFECT_SIZE;
    for (size_t place = 0; place < order; place++) {
        self->scores[place] = scores[self->factor->variable[place]];
        self->effect_size = fmax(self->effect_size, fabs(self->scores[place]));
    }
    /* What the basis leaves of a variable carries noise, and that share of any effect. */
    for (size_t place = self->rank; place < order; place++) {
        const double left = vs_pivot_bound(self->factor, place);
        self->sd[place] = hypot(sqrt(left), left * self->effect_size);
    }
    return follow_scores(self);
}

vs_status vs_judge_scores(vs_job *job, const vs_factor *factor, const double *scores, double n,
                          bool trusts_signs, double *response, vs_score_verdict *verdict)
{
    judge self = {
        .job = job, .factor = factor, .rank = factor->r.rows, .order = factor->r.columns, .n = n};
    *verdict = (vs_score_verdict){.kind = VS_SUMMARY_SOUND};
    VS_TRY(start(&self, scores));
    memcpy(response, self.whitened, self.rank * sizeof(double));
    bool possible = false;
    VS_TRY(is_possible(&self, &possible));
    if (possible && trusts_signs)
        return VS_OK;
    if (possible) {
        /* The others add nothing to the fit, and what is left of them is far from independent. */
        self.order = self.rank;
        VS_TRY(follow_scores(&self));
    }

    size_t place = 0;
    VS_TRY(estimate_precision(&self));
    VS_TRY(find_most_suspect(&self, surprise, &place));
    const vs_suspect worst = describe(&self, place < self.order ? place : 0);
    VS_TRY(undo_flips(&self, possible, verdict));
    VS_TRY(is_possible(&self, &possible));
    bool is_strained = false;
    if (possible && verdict->kind == VS_SUMMARY_SOUND)
        VS_TRY(vs_detect_strain(job, factor, self.whitened, &is_strained));
    if (!possible)
        *verdict = (vs_score_verdict){VS_SUMMARY_CONTRADICTS, 1, {worst}};
    else if (is_strained)
        *verdict = (vs_score_verdict){VS_SUMMARY_STRAINED, 1, {worst}};
    return VS_OK;
}
