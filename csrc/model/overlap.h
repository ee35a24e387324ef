/* Terms that share directions, as two factors do that have the same rows at the level "none".
 *
 * A model's columns outside its basis are *aliased*. Its Bayes factor counts only its rank, and it
 * has no mass if one of its terms is *redundant*: adds no rank to the rest, its own children aside.
 * A term of one column is redundant as soon as any dependency involves it, unless that involves its
 * children too. So a model with mass owes all its aliased columns to its terms that may overlap,
 * and those alone settle how many there are. */
#ifndef VS_MODEL_OVERLAP_H
#define VS_MODEL_OVERLAP_H

#include <stdint.h>

#include "model/least_squares.h"

/* Sets problem->may_overlap, from the rest of the problem. The flags belong to the job. */
vs_status vs_allow_overlaps(vs_job *job, vs_problem *problem);

/* Whether the `width` columns from place `first` of the model last fitted add no rank to the rest.
 */
vs_status vs_adds_no_rank(vs_model_fit *fit, size_t first, size_t width, bool *redundant);

/* Fills a packed matrix of fit->count rows, and a column for each aliased one, with an orthonormal
 * basis of the slopes that change no fitted value of the model last fitted. */
vs_status vs_find_null_space(const vs_model_fit *fit, vs_matrix null_space);

/* Lists a model's terms that may overlap, ascending, and returns their number. The model is
 * `terms`, in any order, with `flipped` added or dropped unless it is VS_NO_TERM. */
size_t vs_list_overlapping(const vs_problem *problem, const size_t *terms, size_t size,
                           size_t flipped, size_t *listed);

/* Counts aliased columns by QR, and remembers recent answers. One for each thread; start it as
 * {.fit = {.job, .problem}}. Its memory belongs to the job. */
typedef struct {
    vs_model_fit fit;
    struct vs_alias_memo *memos;
    size_t *terms;
} vs_alias_counter;

#define VS_REDUNDANT SIZE_MAX

/* The aliased columns among a model's terms that may overlap, or VS_REDUNDANT if one of those terms
 * is. The model is as for vs_list_overlapping. */
vs_status vs_count_aliased(vs_alias_counter *counter, const size_t *terms, size_t size,
                           size_t flipped, size_t *aliased);

/* A model's Q and rank, from cross products. */
typedef struct {
    double q;
    size_t rank;
    double log_determinant; /* only under dilution */
} vs_fit_summary;

#define VS_NO_MASS ((vs_fit_summary){.q = 1, .rank = SIZE_MAX})

/* Cross products cannot tell an aliased column from a nearly collinear one, so QR has the last
 * word. A fit that passed over `aliased` columns becomes VS_NO_MASS if a term is redundant, and
 * gets a Q of NaN if that count was wrong. The model is as for vs_count_aliased. */
vs_status vs_confirm_aliased(vs_alias_counter *counter, vs_model model, size_t flipped,
                             size_t aliased, vs_fit_summary *fit);

/* Flags the terms that are redundant in some model, or may be for all that the rows can tell. */
vs_status vs_flag_redundant_terms(vs_job *job, const vs_problem *problem, bool *flags);

#endif
