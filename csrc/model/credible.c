#include "model/credible.h"

#include <math.h>
#include <string.h>

#include "model/correlation.h"

/* Trying every term as a lead would take all d^2 correlations. But a set holds a term of most
 * models, so a rare term leads only if it is in one of a few models spread evenly over the
 * posterior. They are enough that PROBES of them should hold a member of any one set. */
static const double RARE = 0.01;
enum { PROBES = 32 };

/* Sets this pure are found first, and a looser set may not take their members. */
static const double TIGHT = 0.9;

/* Probabilities or correlations this close are equal. */
static const double ROUNDING = 1e-10;

/* A copy of a member joins if it is at least this probable, relative to that member. Only a cost
 * or heredity puts it lower. */
static const double COPY_SHARE = 0.5;

typedef struct {
    vs_job *job;
    const vs_credible_request *request;
    size_t terms;
    vs_correlations correlations;

    /* The models that hold term t are holders[first_holder[t]] up to the first of term t + 1. */
    size_t *first_holder;
    size_t *holders;
    bool *probed;  /* by term: it is in one of the probes */
    bool *taken;   /* by term: it is in a finished set */
    size_t *owner; /* by term: 1 + the lead of its tight set, or 0 */

    /* The set that is growing. */
    vs_model members;
    double purity;
    double least_purity;
    bool *covered;       /* by model: it holds a member */
    double *gain;        /* by term: the weight of the uncovered models that hold it */
    double *to_lead;     /* by term: its correlation with the lead, if `measured` for this lead */
    size_t *measured;    /* by term: 1 + that lead */
    vs_model candidates; /* the terms that may still join, the most probable first */
} finder;

static vs_status index_holders(finder *self)
{
    const vs_model_set *sample = &self->request->sample;
    size_t *first = VS_NEW(self->job, size_t, self->terms + 1);
    VS_TRY(vs_job_status(self->job));
    for (size_t m = 0; m < sample->count; m++)
        for (size_t i = 0; i < sample->models[m].size; i++)
            first[sample->models[m].terms[i]]++;
    for (size_t term = 1; term <= self->terms; term++)
        first[term] += first[term - 1];

    /* Each entry is now the end of its term's run, and moves back to the start as the run fills. */
    self->holders = VS_NEW(self->job, size_t, first[self->terms]);
    VS_TRY(vs_job_status(self->job));
    for (size_t m = sample->count; m-- > 0;)
        for (size_t i = 0; i < sample->models[m].size; i++)
            self->holders[--first[sample->models[m].terms[i]]] = m;
    self->first_holder = first;
    return vs_poll(self->job);
}

static void mark_probed_terms(const vs_credible_request *request, bool *probed)
{
    const vs_model_set *sample = &request->sample;
    const double probes = PROBES / fmax(request->coverage, ROUNDING);
    double passed = 0.5; /* in steps between probes */
    for (size_t m = 0; m < sample->count; m++) {
        passed += sample->weights[m] * probes;
        if (passed < 1)
            continue;
        passed -= floor(passed);
        for (size_t i = 0; i < sample->models[m].size; i++)
            probed[sample->models[m].terms[i]] = true;
    }
}

static bool is_pure(const finder *self, double correlation)
{
    return correlation >= self->least_purity - ROUNDING;
}

static bool is_free(const finder *self, size_t term, size_t lead)
{
    const size_t owner = self->owner[term];
    return !self->taken[term] && (owner == 0 || owner == lead + 1 || self->taken[owner - 1]);
}

/* Whether a term is free, and correlated enough with the lead. */
static vs_status is_near_lead(finder *self, size_t term, bool *near)
{
    const size_t lead = self->members.terms[0];
    *near = false;
    if (!is_free(self, term, lead))
        return VS_OK;
    if (self->measured[term] != lead + 1) {
        VS_TRY(vs_term_correlation(&self->correlations, lead, term, &self->to_lead[term]));
        self->measured[term] = lead + 1;
    }
    *near = is_pure(self, self->to_lead[term]);
    return VS_OK;
}

/* Starts a set with its lead, and returns the weight of the models without it. */
static double start_set(finder *self, size_t lead)
{
    const vs_model_set *sample = &self->request->sample;
    memset(self->covered, 0, sample->count * sizeof *self->covered);
    for (size_t h = self->first_holder[lead]; h < self->first_holder[lead + 1]; h++)
        self->covered[self->holders[h]] = true;
    double uncovered = 0;
    for (size_t m = 0; m < sample->count; m++)
        uncovered += self->covered[m] ? 0 : sample->weights[m];
    return uncovered;
}

/* Finds each term's gain, unless the models with no term near the lead weigh more than `allowed`.
 * Most leads are noise, and fail here after few correlations. */
static vs_status find_gains(finder *self, double allowed, bool *is_hopeless)
{
    const vs_model_set *sample = &self->request->sample;
    memset(self->gain, 0, self->terms * sizeof *self->gain);
    double out_of_reach = 0;
    *is_hopeless = false;
    for (size_t m = 0; m < sample->count && !*is_hopeless; m++) {
        if (self->covered[m])
            continue;
        bool is_in_reach = false;
        for (size_t i = 0; i < sample->models[m].size; i++) {
            const size_t term = sample->models[m].terms[i];
            bool near = false;
            VS_TRY(is_near_lead(self, term, &near));
            self->gain[term] += near ? sample->weights[m] : 0;
            is_in_reach = is_in_reach || near;
        }
        out_of_reach += is_in_reach ? 0 : sample->weights[m];
        *is_hopeless = out_of_reach > allowed;
    }
    return vs_poll(self->job);
}

static void list_candidates(finder *self)
{
    const vs_model ranked = self->request->ranked;
    self->candidates.size = 0;
    for (size_t i = 0; i < ranked.size; i++)
        if (self->gain[ranked.terms[i]] > 0)
            self->candidates.terms[self->candidates.size++] = ranked.terms[i];
}

/* Removes and returns the candidate with the largest gain, or VS_NO_TERM if none has any. */
static size_t take_best_candidate(finder *self)
{
    size_t best = VS_NO_TERM;
    double best_gain = 0;
    for (size_t i = 0; i < self->candidates.size; i++) {
        const size_t term = self->candidates.terms[i];
        if (self->gain[term] > best_gain + ROUNDING) {
            best = term;
            best_gain = self->gain[term];
        }
    }
    if (best != VS_NO_TERM)
        self->gain[best] = 0;
    return best;
}

/* Adds a term if the set stays pure with it, and takes the weight that it covers from `uncovered`.
 */
static vs_status try_member(finder *self, size_t term, double *uncovered)
{
    double purity = fmin(self->purity, self->to_lead[term]);
    for (size_t i = 1; i < self->members.size; i++) {
        double correlation = 0;
        VS_TRY(
            vs_term_correlation(&self->correlations, self->members.terms[i], term, &correlation));
        if (!is_pure(self, correlation))
            return VS_OK;
        purity = fmin(purity, correlation);
    }
    self->purity = purity;
    self->members.terms[self->members.size++] = term;

    const vs_model_set *sample = &self->request->sample;
    for (size_t h = self->first_holder[term]; h < self->first_holder[term + 1]; h++) {
        const size_t m = self->holders[h];
        if (self->covered[m])
            continue;
        self->covered[m] = true;
        *uncovered -= sample->weights[m];
        for (size_t i = 0; i < sample->models[m].size; i++)
            self->gain[sample->models[m].terms[i]] -= sample->weights[m];
    }
    return vs_poll(self->job);
}

static vs_status copies_a_member(finder *self, size_t term, bool *is_copy)
{
    const double *inclusion = self->request->inclusion;
    *is_copy = false;
    for (size_t i = 0; i < self->members.size && !*is_copy; i++) {
        const size_t member = self->members.terms[i];
        const double member_to_lead = i == 0 ? 1 : self->to_lead[member];
        if (fabs(self->to_lead[term] - member_to_lead) > ROUNDING ||
            inclusion[term] < COPY_SHARE * inclusion[member])
            continue;
        double correlation = 0;
        VS_TRY(vs_term_correlation(&self->correlations, member, term, &correlation));
        *is_copy = correlation >= 1 - ROUNDING;
    }
    return VS_OK;
}

/* The data cannot choose among exact copies, so a set that has one of them gets them all. */
static vs_status add_copies(finder *self, double *uncovered)
{
    for (size_t i = 0; i < self->candidates.size; i++) {
        const size_t term = self->candidates.terms[i];
        bool is_copy = false;
        if (self->gain[term] > ROUNDING)
            VS_TRY(copies_a_member(self, term, &is_copy));
        if (is_copy)
            VS_TRY(try_member(self, term, uncovered));
    }
    return VS_OK;
}

/* `missed` is the share of the sample's models without the lead that hold no member at all. */
static double coverage_of(const finder *self, double missed)
{
    const double *inclusion = self->request->inclusion;
    double sum = 0;
    double largest = 0;
    for (size_t i = 0; i < self->members.size; i++) {
        sum += inclusion[self->members.terms[i]];
        largest = fmax(largest, inclusion[self->members.terms[i]]);
    }
    const double estimate = 1 - (1 - inclusion[self->members.terms[0]]) * fmax(missed, 0);
    return fmax(largest, fmin(estimate, sum));
}

/* Grows a set as far as it needs to go, or can. */
static vs_status grow_set(finder *self, size_t lead, double least_purity, double *coverage)
{
    const double wanted = self->request->coverage - ROUNDING;
    self->members.terms[0] = lead;
    self->members.size = 1;
    self->purity = 1;
    self->least_purity = least_purity;
    *coverage = self->request->inclusion[lead];
    if (*coverage >= wanted)
        return VS_OK;

    const double without_lead = start_set(self, lead);
    bool is_hopeless = false;
    VS_TRY(find_gains(self, without_lead * (1 - wanted) / (1 - *coverage), &is_hopeless));
    if (is_hopeless)
        return VS_OK;

    list_candidates(self);
    double uncovered = without_lead;
    while (*coverage < wanted) {
        const size_t term = take_best_candidate(self);
        if (term == VS_NO_TERM)
            return VS_OK;
        VS_TRY(try_member(self, term, &uncovered));
        *coverage = coverage_of(self, uncovered / without_lead);
    }
    VS_TRY(add_copies(self, &uncovered));
    *coverage = coverage_of(self, uncovered / without_lead);
    return VS_OK;
}

static vs_status start_finder(finder *self, const vs_problem *problem)
{
    vs_job *job = self->job;
    self->probed = VS_NEW(job, bool, self->terms);
    self->owner = VS_NEW(job, size_t, self->terms);
    self->taken = VS_NEW(job, bool, self->terms);
    self->members.terms = VS_NEW(job, size_t, self->terms);
    self->covered = VS_NEW(job, bool, self->request->sample.count);
    self->gain = VS_NEW(job, double, self->terms);
    self->to_lead = VS_NEW(job, double, self->terms);
    self->measured = VS_NEW(job, size_t, self->terms);
    self->candidates.terms = VS_NEW(job, size_t, self->terms);
    VS_TRY(vs_start_correlations(job, problem, &self->correlations));
    return index_holders(self);
}

static bool may_lead(const finder *self, size_t term)
{
    const bool is_likely = self->request->inclusion[term] >= RARE || self->probed[term];
    return is_likely && is_free(self, term, term);
}

static bool is_enough(const finder *self, double coverage)
{
    return coverage >= self->request->coverage - ROUNDING;
}

static vs_status reserve_tight_sets(finder *self)
{
    const vs_model ranked = self->request->ranked;
    for (size_t rank = 0; rank < ranked.size; rank++) {
        const size_t lead = ranked.terms[rank];
        if (!may_lead(self, lead))
            continue;
        double coverage = 0;
        VS_TRY(grow_set(self, lead, TIGHT, &coverage));
        if (!is_enough(self, coverage))
            continue;
        for (size_t i = 0; i < self->members.size; i++)
            self->owner[self->members.terms[i]] = lead + 1;
    }
    return VS_OK;
}

static vs_status try_lead(finder *self, size_t lead, vs_credible_sets *sets)
{
    double coverage = 0;
    VS_TRY(grow_set(self, lead, self->request->purity, &coverage));
    /* A loose member can bar the very terms that made the lead's tight set. */
    if (!is_enough(self, coverage) && self->owner[lead] == lead + 1)
        VS_TRY(grow_set(self, lead, TIGHT, &coverage));
    if (!is_enough(self, coverage))
        return VS_OK;
    for (size_t i = 0; i < self->members.size; i++)
        self->taken[self->members.terms[i]] = true;
    sets->purity[sets->members.count] = self->purity;
    return vs_set_add(self->job, &sets->members, self->members, coverage);
}

vs_status vs_find_credible_sets(vs_job *job, const vs_problem *problem,
                                const vs_credible_request *request, vs_credible_sets *sets)
{
    finder self = {.job = job, .request = request, .terms = problem->terms};
    *sets = (vs_credible_sets){.purity = VS_NEW(job, double, self.terms)};
    VS_TRY(start_finder(&self, problem));
    mark_probed_terms(request, self.probed);
    if (request->purity < TIGHT)
        VS_TRY(reserve_tight_sets(&self));
    for (size_t rank = 0; rank < request->ranked.size; rank++)
        if (may_lead(&self, request->ranked.terms[rank]))
            VS_TRY(try_lead(&self, request->ranked.terms[rank], sets));
    return VS_OK;
}
