/* What heredity and the prior by order say of each flip of a changing model. A flip updates only
 * the term's relatives. One for each worker; its memory belongs to the job. */
#ifndef VS_SEARCH_SAMPLE_LINEAGE_H
#define VS_SEARCH_SAMPLE_LINEAGE_H

#include "family/neighbours.h"

/* A child *hinges* on a parent if it is allowed with that parent and not without it. */
typedef struct {
    const vs_heredity *heredity;
    const vs_by_order *by_order; /* or NULL */
    bool *present;               /* the model, by term */
    bool *allowed;               /* by term */
    size_t *dependants;          /* by term: its present children that hinge on it */
    size_t *hinging;             /* by term, then order: all its children that do */
    vs_order_count *counts;      /* by order */
    size_t orphans;              /* present terms that are not allowed */
    unsigned char *kind;         /* by term, of its flip: those of one kind have the same mass */
} vs_lineage;

/* `present` must be all false now, and must not move. */
vs_status vs_lineage_start(vs_job *job, const vs_problem *problem, bool *present,
                           vs_lineage *lineage);

/* Each change of a flag in `present` lies between these two calls. */
void vs_lineage_before_flip(vs_lineage *lineage, size_t term);
void vs_lineage_after_flip(vs_lineage *lineage, size_t term);

/* Of the model with some terms flipped: -infinity if heredity forbids it, and otherwise its log
 * mass under the prior by order, or 0 without one. All is left as it was. */
double vs_lineage_log_mass_after(vs_lineage *lineage, const size_t *terms, size_t count);

/* Fills the same for the flip of each listed term, plus the term's `own`. */
void vs_lineage_flips(const vs_lineage *lineage, const vs_subset *listed, const double *own,
                      double *log_mass);

#endif
