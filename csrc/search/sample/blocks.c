#include "search/sample/blocks.h"

#include <math.h>
#include <string.h>

/* Blocks are made of this many terms, those with the largest errors: a draw's are one word. */
enum { CANDIDATES = 64, FEWEST_DRAWS = 256 };

/* A leader's error is at least this share of the largest. */
static const double LEAST_ERROR_SHARE = 0.3;

/* With its leader, for a term to join a block. */
static const double LEAST_CORRELATION = 0.12;

/* The candidates, and which of them each draw held. */
typedef struct {
    size_t terms[CANDIDATES]; /* the largest error first */
    size_t count;
    uint64_t *draws;
    size_t draw_count;
    double share[CANDIDATES]; /* of the draws */
} evidence;

static void choose_candidates(const double *error, size_t terms, evidence *seen)
{
    for (size_t term = 0; term < terms; term++) {
        const bool is_full = seen->count == CANDIDATES;
        if (is_full && error[term] <= error[seen->terms[CANDIDATES - 1]])
            continue;
        seen->count += !is_full;
        size_t place = seen->count - 1;
        for (; place > 0 && error[seen->terms[place - 1]] < error[term]; place--)
            seen->terms[place] = seen->terms[place - 1];
        seen->terms[place] = term;
    }
}

static vs_status read_draws(vs_job *job, const vs_records *chains, evidence *seen)
{
    for (size_t chain = 0; chain < chains->count; chain++)
        seen->draw_count += chains->records[chain].draws.count;
    seen->draws = VS_NEW(job, uint64_t, seen->draw_count);
    uint64_t *bit_of = VS_NEW(job, uint64_t, chains->terms);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < seen->count; i++)
        bit_of[seen->terms[i]] = UINT64_C(1) << i;

    uint64_t *word = seen->draws;
    for (size_t chain = 0; chain < chains->count; chain++) {
        const vs_model_set *draws = &chains->records[chain].draws;
        for (size_t i = 0; i < draws->count; i++, word++)
            for (size_t j = 0; j < draws->models[i].size; j++)
                *word |= bit_of[draws->models[i].terms[j]];
    }
    vs_free(job, bit_of);
    return vs_poll(job);
}

/* For each candidate, the share of the draws that hold it and all of `others`. */
static void share_with(const evidence *seen, uint64_t others, double *share)
{
    size_t counts[CANDIDATES] = {0};
    for (size_t i = 0; i < seen->draw_count; i++) {
        if ((seen->draws[i] & others) != others)
            continue;
        for (uint64_t left = seen->draws[i]; left != 0; left &= left - 1)
            counts[__builtin_ctzll(left)]++;
    }
    for (size_t i = 0; i < CANDIDATES; i++)
        share[i] = (double)counts[i] / (double)seen->draw_count;
}

/* The sizes of the candidates' correlations with one of them; 0 for one that never varied. */
static void correlate(const evidence *seen, size_t leader, double *correlation)
{
    double both[CANDIDATES];
    share_with(seen, UINT64_C(1) << leader, both);
    const double p = seen->share[leader];
    for (size_t i = 0; i < seen->count; i++) {
        const double q = seen->share[i];
        const double variances = p * (1 - p) * q * (1 - q);
        correlation[i] = variances > 0 ? fabs(both[i] - p * q) / sqrt(variances) : 0;
    }
}

/* Lists the leader and the candidates that depend on it most, and returns how many. */
static size_t choose_members(const evidence *seen, size_t leader, size_t *members)
{
    double correlation[CANDIDATES];
    correlate(seen, leader, correlation);
    size_t size = 0;
    size_t next = leader;
    while (size < VS_BLOCK_TERMS && correlation[next] >= LEAST_CORRELATION) {
        members[size++] = next;
        correlation[next] = 0;
        for (size_t i = 0; i < seen->count; i++)
            if (correlation[i] > correlation[next])
                next = i;
    }
    return size;
}

static void tabulate(const evidence *seen, const size_t *members, size_t size, vs_block *block)
{
    memset(block, 0, sizeof *block);
    block->size = size;
    for (size_t i = 0; i < size; i++)
        block->terms[i] = seen->terms[members[i]];
    double totals[2] = {0};
    for (size_t draw = 0; draw < seen->draw_count; draw++) {
        size_t pattern = 0;
        for (size_t i = 0; i < size; i++)
            pattern |= (seen->draws[draw] >> members[i] & 1) << i;
        block->share[pattern & 1][pattern >> 1]++;
        totals[pattern & 1]++;
    }
    for (size_t lead = 0; lead < 2; lead++) {
        double sum = 0;
        for (size_t rest = 0; rest < (size_t)1 << (size - 1); rest++) {
            block->share[lead][rest] /= totals[lead];
            sum += block->share[lead][rest];
            block->sums[lead][rest] = sum;
        }
    }
}

vs_status vs_learn_blocks(vs_job *job, const vs_records *chains, const vs_pooled *pooled,
                          vs_blocks *blocks)
{
    if (!blocks->blocks)
        blocks->blocks = VS_NEW(job, vs_block, VS_MOST_BLOCKS);
    evidence seen = {0};
    choose_candidates(pooled->error, chains->terms, &seen);
    VS_TRY(read_draws(job, chains, &seen));
    if (seen.draw_count >= FEWEST_DRAWS) {
        share_with(&seen, 0, seen.share);
        blocks->count = 0;
        for (size_t leader = 0; leader < vs_least(seen.count, VS_MOST_BLOCKS); leader++) {
            if (pooled->error[seen.terms[leader]] < LEAST_ERROR_SHARE * pooled->largest_error)
                break;
            size_t members[VS_BLOCK_TERMS];
            const size_t size = choose_members(&seen, leader, members);
            if (size > 1)
                tabulate(&seen, members, size, &blocks->blocks[blocks->count++]);
        }
    }
    vs_free(job, seen.draws);
    return vs_poll(job);
}

static size_t pattern_of(const vs_block *block, const bool *present)
{
    size_t pattern = 0;
    for (size_t i = 0; i < block->size; i++)
        pattern |= (size_t)present[block->terms[i]] << i;
    return pattern;
}

/* The first pattern of the others whose running sum passes `point`. */
static size_t rest_at(const vs_block *block, size_t lead, double point)
{
    size_t rest = 0;
    for (size_t half = (size_t)1 << (block->size - 2); half > 0; half /= 2)
        rest += block->sums[lead][rest + half - 1] <= point ? half : 0;
    return rest;
}

vs_status vs_redraw_block(const vs_block *block, vs_walker *walker, vs_random *random, bool *moved)
{
    const vs_state *state = &walker->state;
    const size_t old = pattern_of(block, state->present);
    const size_t lead = ~old & 1;
    const size_t rest = rest_at(block, lead, vs_random_uniform(random));
    const double forth = block->share[lead][rest];
    const double back = block->share[old & 1][old >> 1];
    if (forth == 0 || back == 0)
        return VS_OK;

    size_t terms[VS_BLOCK_TERMS];
    vs_change change = {terms, 0};
    for (size_t flips = old ^ (rest << 1 | lead); flips != 0; flips &= flips - 1)
        terms[change.count++] = block->terms[__builtin_ctzll(flips)];
    double log_weight = 0;
    VS_TRY(vs_walker_weigh(walker, change, &log_weight));
    if (log_weight == -INFINITY)
        return VS_OK;

    const double log_prior = walker->space->log_prior[vs_size_after(state, change)];
    const double log_ratio = log_weight + log_prior - vs_walker_log_posterior(walker);
    if (!(vs_random_uniform(random) * forth < back * exp(log_ratio)))
        return VS_OK;
    *moved = true;
    return vs_walker_change(walker, change, log_weight);
}
