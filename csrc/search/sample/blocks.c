#include "search/sample/blocks.h"

#include <math.h>

/* Blocks are made of this many terms, those that get most effort. */
enum { CANDIDATES = 64, FEWEST_DRAWS = 256 };

enum { WORD = 64 }; /* bits */

/* A term with less leads no block. */
static const double LEAST_EFFORT = 0.03;

/* What the draws never showed may yet happen. */
static const double LEAST_CHANCE = 0.005;

/* With its leader, for a term to join a block. */
static const double LEAST_CORRELATION = 0.12;

/* The candidates, and which of them each draw held. */
typedef struct {
    size_t terms[CANDIDATES]; /* the most effort first */
    size_t count;
    uint64_t *holders; /* by candidate, `words` each: a bit for each draw */
    size_t draw_count;
    size_t words;
    double share[CANDIDATES]; /* of the draws */
} evidence;

static void choose_candidates(const double *effort, size_t terms, evidence *seen)
{
    for (size_t term = 0; term < terms; term++) {
        const bool is_full = seen->count == CANDIDATES;
        if (is_full && effort[term] <= effort[seen->terms[CANDIDATES - 1]])
            continue;
        seen->count += !is_full;
        size_t place = seen->count - 1;
        for (; place > 0 && effort[seen->terms[place - 1]] < effort[term]; place--)
            seen->terms[place] = seen->terms[place - 1];
        seen->terms[place] = term;
    }
}

static uint64_t *holders_of(const evidence *seen, size_t candidate)
{
    return seen->holders + candidate * seen->words;
}

static vs_status read_draws(vs_job *job, const vs_records *chains, evidence *seen)
{
    for (size_t chain = 0; chain < chains->count; chain++)
        seen->draw_count += chains->records[chain].draws.count;
    seen->words = (seen->draw_count + WORD - 1) / WORD;

    /* All the other terms share one more row, which is never read. */
    seen->holders = VS_NEW(job, uint64_t, (CANDIDATES + 1) * seen->words);
    size_t *row_of = VS_NEW(job, size_t, chains->terms);
    VS_TRY(vs_job_status(job));
    for (size_t term = 0; term < chains->terms; term++)
        row_of[term] = CANDIDATES;
    for (size_t i = 0; i < seen->count; i++)
        row_of[seen->terms[i]] = i;

    size_t draw = 0;
    for (size_t chain = 0; chain < chains->count; chain++) {
        const vs_model_set *draws = &chains->records[chain].draws;
        for (size_t i = 0; i < draws->count; i++, draw++) {
            const vs_model model = draws->models[i];
            const uint64_t bit = UINT64_C(1) << draw % WORD;
            for (size_t j = 0; j < model.size; j++)
                holders_of(seen, row_of[model.terms[j]])[draw / WORD] |= bit;
        }
    }
    vs_free(job, row_of);
    return vs_poll(job);
}

/* Of the draws that hold both candidates, which may be the same. */
static double share_with_both(const evidence *seen, size_t a, size_t b)
{
    size_t count = 0;
    for (size_t word = 0; word < seen->words; word++)
        count +=
            (size_t)__builtin_popcountll(holders_of(seen, a)[word] & holders_of(seen, b)[word]);
    return (double)count / (double)seen->draw_count;
}

/* The sizes of the candidates' correlations with one of them; 0 for one that never varied. */
static void correlate(const evidence *seen, size_t leader, double *correlation)
{
    const double p = seen->share[leader];
    for (size_t i = 0; i < seen->count; i++) {
        const double q = seen->share[i];
        const double variances = p * (1 - p) * q * (1 - q);
        const double covariance = share_with_both(seen, leader, i) - p * q;
        correlation[i] = variances > 0 ? fabs(covariance) / sqrt(variances) : 0;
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
    double visits[2 << VS_BLOCK_TERMS] = {0}; /* by node */
    for (size_t draw = 0; draw < seen->draw_count; draw++) {
        size_t node = 1;
        for (size_t i = 0; i < size; i++) {
            const uint64_t word = holders_of(seen, members[i])[draw / WORD];
            node = 2 * node + (word >> draw % WORD & 1);
        }
        visits[node]++;
    }
    for (size_t node = ((size_t)1 << size) - 1; node > 0; node--)
        visits[node] = visits[2 * node] + visits[2 * node + 1];

    /* One draw's worth of the term's overall share stands in where a node has few. */
    block->size = size;
    for (size_t i = 0; i < size; i++) {
        block->terms[i] = seen->terms[members[i]];
        for (size_t node = (size_t)1 << i; node < (size_t)2 << i; node++) {
            const double in = visits[2 * node + 1];
            const double chance = (in + seen->share[members[i]]) / (in + visits[2 * node] + 1);
            block->chance[node] = fmin(fmax(chance, LEAST_CHANCE), 1 - LEAST_CHANCE);
        }
    }
}

vs_status vs_learn_blocks(vs_job *job, const vs_records *chains, const double *effort,
                          vs_blocks *blocks)
{
    if (!blocks->blocks)
        blocks->blocks = VS_NEW(job, vs_block, VS_MOST_BLOCKS);
    evidence seen = {0};
    choose_candidates(effort, chains->terms, &seen);
    VS_TRY(read_draws(job, chains, &seen));
    if (seen.draw_count >= FEWEST_DRAWS) {
        for (size_t i = 0; i < seen.count; i++)
            seen.share[i] = share_with_both(&seen, i, i);
        blocks->count = 0;
        for (size_t leader = 0; leader < vs_least(seen.count, VS_MOST_BLOCKS); leader++) {
            const double own_effort = effort[seen.terms[leader]];
            if (own_effort < LEAST_EFFORT)
                break;
            size_t members[VS_BLOCK_TERMS];
            const size_t size = choose_members(&seen, leader, members);
            if (size < 2)
                continue;
            vs_block *block = &blocks->blocks[blocks->count++];
            tabulate(&seen, members, size, block);
            block->effort = own_effort;
        }
    }
    vs_free(job, seen.holders);
    return vs_poll(job);
}

static double chance_at(const vs_block *block, size_t node, bool is_in)
{
    return is_in ? block->chance[node] : 1 - block->chance[node];
}

/* Lists the terms to flip, and returns the chance of the way back over that of the way there. Each
 * term's old and new values are a maximal coupling of its old and new chances. */
static double propose(const vs_block *block, const bool *present, vs_random *random, size_t *terms,
                      size_t *count)
{
    size_t old_node = 2 + present[block->terms[0]];
    size_t new_node = old_node ^ 1;
    terms[(*count)++] = block->terms[0];
    double back = 1;
    double forth = 1;
    for (size_t i = 1; i < block->size; i++) {
        const bool was_in = present[block->terms[i]];
        const double old_chance = chance_at(block, old_node, was_in);
        const double new_chance = chance_at(block, new_node, was_in);
        const bool flips = vs_random_uniform(random) * old_chance > new_chance;
        terms[*count] = block->terms[i];
        *count += flips;
        back *= old_chance;
        forth *= flips ? 1 - new_chance : new_chance;
        old_node = 2 * old_node + was_in;
        new_node = 2 * new_node + (was_in != flips);
    }
    return back / forth;
}

static vs_status redraw(const vs_block *block, vs_walker *walker, vs_random *random, bool *moved)
{
    const vs_state *state = &walker->state;
    size_t terms[VS_BLOCK_TERMS];
    vs_change change = {terms, 0};
    const double way_back = propose(block, state->present, random, terms, &change.count);
    double log_weight = 0;
    VS_TRY(vs_walker_weigh(walker, change, &log_weight));
    if (log_weight == -INFINITY)
        return VS_OK;

    const double log_prior = walker->space->log_prior[vs_size_after(state, change)];
    const double log_ratio = log_weight + log_prior - vs_walker_log_posterior(walker);
    if (!(vs_random_uniform(random) < way_back * exp(log_ratio)))
        return VS_OK;
    *moved = true;
    return vs_walker_change(walker, change, log_weight);
}

vs_status vs_redraw_blocks(const vs_blocks *blocks, vs_walker *walker, vs_random *random,
                           bool *moved)
{
    const double least_effort = vs_random_uniform(random);
    for (size_t i = 0; i < blocks->count && blocks->blocks[i].effort > least_effort; i++)
        VS_TRY(redraw(&blocks->blocks[i], walker, random, moved));
    return VS_OK;
}
