/* Posteriors of linear combinations of all the coefficients, a block of them at a time.
 * Predictions, the intercept and the coefficients of `always` terms are such combinations.
 *
 * With the null model's coefficients integrated out, a combination less its mean is, in units of
 * the response's length, a'(slopes - their mean) plus normal noise of variance sigma^2 extra.
 * In a family of known scale that noise differs from member to member (vs_null_part). */
#ifndef VS_POSTERIOR_ESTIMATE_COMBINATION_H
#define VS_POSTERIOR_ESTIMATE_COMBINATION_H

#include "posterior/estimate/ensemble.h"
#include "posterior/estimate/units.h"

enum { VS_BLOCK = 128 };

/* On the scale of a linear predictor. A hazard ratio without terms has no variance at all, and a
 * mixture's components must have some. */
#define VS_LEAST_PREDICTOR_SD 1e-10

/* A block's arrays have a run of VS_BLOCK values for each column. Its memory belongs to the job. */
typedef struct {
    vs_job *job;
    const vs_ensemble *ensemble;
    const vs_units *units;
    size_t count; /* of combinations in use */

    /* The caller fills these three. */
    double *null;           /* the multipliers of the null model's centred coefficients */
    double *a;              /* those of the active columns' slopes */
    double extra[VS_BLOCK]; /* 1 / weight for a new observation's error, or 0 */

    double centre[VS_BLOCK];      /* a'(the slopes' mean) */
    double variance[VS_BLOCK];    /* NaN where it is unknown or infinite, or rounding swamps it */
    double from_slopes[VS_BLOCK]; /* the part of it that is not the noise's */

    /* Scratch, for VS_MAX_LANES combinations at a time. */
    double *tile;     /* see vs_fill_mixtures */
    double *gathered; /* the tile's rows for one member's columns */
    double *weight;   /* of the components, which the mixtures share */
    double *location;
    double *inverse_scale;
    size_t stride;                  /* from one mixture's locations or scales to the next's */
    const vs_component *weights_of; /* the tier that `weight` holds */
} vs_block;

/* The block will serve tiers up to this detail. */
vs_status vs_start_block(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                         vs_detail detail, vs_block *block);

/* Integrates out the null model, which changes what the caller filled, and finds the moments. */
VS_DECLARE_PER_ISA(vs_status, vs_settle_block, (vs_block * block));

/* The mixtures of up to VS_MAX_LANES combinations of a settled block, each less its mean. They last
 * until the next call. */
vs_status vs_block_mixtures(vs_block *block, vs_detail detail, const size_t *which, size_t count,
                            vs_mixture *mixtures);

/* Of the i-th combination of a settled block, given its mixture. */
double vs_combination_sd(const vs_block *block, size_t i, const vs_mixture *mixture);

/* For combination.c. The tile holds VS_MAX_LANES values for each active column, then as many of
 * `extra`, of `centre` and, where the scale is known, of each run of `null`. Fills the components
 * and moments of `count` mixtures. */
VS_DECLARE_PER_ISA(vs_status, vs_fill_mixtures,
                   (const vs_block *block, vs_tier tier, size_t count, vs_mixture *mixtures));

#endif
