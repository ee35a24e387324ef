/* Whether the variables' scores suit their correlations R.
 *
 * A score is sqrt(n) times a variable's correlation with the response. Without effects the scores
 * are Normal(0, R), so the others predict each one (Zou, Carbonetto, Wang and Stephens, 2022). A
 * score far from its prediction has an effect of its own, or is wrong. If it would be close with
 * the other sign, and no effect of a likely size explains it, it was flipped. */
#ifndef VS_DATA_SUMMARY_SCORES_H
#define VS_DATA_SUMMARY_SCORES_H

#include "data/summary/factor.h"

enum { VS_MOST_SUSPECTS = 8 };

typedef struct {
    size_t variable;
    double predicted, sd; /* of its score, given the others */
    double log_odds;      /* the log likelihood ratio of a flipped sign against an effect */
} vs_suspect;

typedef struct {
    /* Sound, flipped, strained or contradicting. */
    vs_summary_fault_kind kind;
    size_t count;
    vs_suspect suspects[VS_MOST_SUSPECTS];
} vs_score_verdict;

/* `scores` are by variable. With `trusts_signs`, only scores that no rows could give are at fault.
 * `response` gets the response's coordinates in the factor's rows, at length sqrt(n). */
vs_status vs_judge_scores(vs_job *job, const vs_factor *factor, const double *scores, double n,
                          bool trusts_signs, double *response, vs_score_verdict *verdict);

#endif
