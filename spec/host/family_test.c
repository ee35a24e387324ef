/* The least that a family can be: one that only scores models. Each term here multiplies the Bayes
 * factor by a number of its own, so under a uniform prior its posterior odds are that number. */
#include <math.h>

#include "family/family.h"
#include "harness.h"
#include "posterior/reweight.h"
#include "search/exact/search.h"

enum { TERMS = 7, SIDE = TERMS + 1 };

static double odds_of(size_t term)
{
    return 0.25 * (double)(1 + term * term);
}

static vs_status start(vs_job *job, const vs_problem *problem, const void *shared, void **scratch)
{
    (void)problem;
    (void)shared;
    *scratch = job;
    return VS_OK;
}

static vs_status score(void *scratch, const vs_model *models, size_t count, double *log_bf)
{
    for (size_t i = 0; i < count; i++) {
        log_bf[i] = 0;
        for (size_t j = 0; j < models[i].size; j++)
            log_bf[i] += log(odds_of(models[i].terms[j]));
    }
    return vs_job_status(scratch);
}

/* Orthogonal columns, one for each term. */
static vs_problem pose(vs_job *job, const vs_family *family)
{
    const vs_matrix z = vs_packed(VS_NEW(job, double, SIDE *SIDE), SIDE, SIDE);
    size_t *first_column = VS_NEW(job, size_t, SIDE);
    for (size_t j = 0; j < SIDE; j++) {
        *vs_at(z, j, j) = 1;
        first_column[j] = j;
    }
    vs_problem problem = {.z = z,
                          .min_pivot = VS_NEW(job, double, TERMS),
                          .q_floor = 1e-20,
                          .n = 100,
                          .k0 = 1,
                          .terms = TERMS,
                          .first_column = first_column,
                          .heredity = {.terms = TERMS, .first_parent = VS_NEW(job, size_t, SIDE)},
                          .log_prior = VS_NEW(job, double, SIDE),
                          .max_terms = TERMS,
                          .max_columns = TERMS,
                          .family = family};
    CHECK(vs_complete_heredity(job, &problem.heredity) == VS_OK);
    return problem;
}

static void exact_search(void)
{
    vs_job job;
    vs_job_start(&job, plain_host());
    const vs_family family = {.start = start, .log_bf = score, .batch = 1, .model_nanoseconds = 10};
    const vs_problem problem = pose(&job, &family);
    const vs_exact_settings settings = {.tolerance = 1e-6, .max_seconds = 10, .shards = 1};
    vs_plan plan;
    vs_exact_result result;
    CHECK(vs_plan_search(&job, &problem, &settings, &plan) == VS_OK);
    CHECK(vs_exact_search(&plan, 1, &result) == VS_OK);

    double size_pmf[SIDE];
    double inclusion[TERMS];
    vs_posterior posterior = {.size_pmf = size_pmf, .inclusion = inclusion};
    vs_reweight(&result.totals, problem.log_prior, &posterior);
    CHECK(result.totals.models == 1 << TERMS);
    for (size_t term = 0; term < TERMS; term++)
        CHECK(fabs(inclusion[term] - odds_of(term) / (1 + odds_of(term))) < 1e-12);
    vs_job_release(&job);
}

const test FAMILY_TESTS[] = {
    {"a family that only scores models gets the exact search", exact_search},
    {NULL, NULL},
};
