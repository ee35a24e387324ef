/* A connected set's terms without children, summed over in closed form once its parents are chosen.
 *
 * They fall into *classes* by cost, and under a prior by order also by order. A *state* is all that
 * matters of a choice of parents, as a list of counts: first how many they are; then, from 1, how
 * many terms of each class they allow; and under a prior by order, last, how many parents of each
 * order are chosen and how many allowed. The job owns the memory. */
#ifndef VS_PRIOR_EFFECTIVE_CHILDLESS_H
#define VS_PRIOR_EFFECTIVE_CHILDLESS_H

#include "prior/effective/connected.h"
#include "prior/effective/product.h"

typedef struct {
    const vs_connected_terms *set;
    size_t top;    /* no model has more terms */
    size_t width;  /* the classes, and one */
    size_t length; /* of a state */
    size_t *class; /* of each childless term, from 1; 0 for a parent */
    double *cost;  /* by class */

    size_t orders;        /* 1 unless the prior is by order */
    size_t *first_class;  /* of each order, and then `width` */
    size_t *most_terms;   /* by order: more of its childless terms than this have no mass */
    size_t *counts;       /* the state in hand */
    size_t *degrees;      /* by order, of its classes' product */
    vs_product *by_class; /* for each order, the product of its classes */
    vs_product by_order;  /* the product of those, each times the masses of its order */
} vs_childless;

vs_status vs_classify_childless(const vs_connected_terms *set, size_t top, vs_childless *self);

/* The places in a state of the chosen and of the allowed parents of one order. Unless the prior is
 * by order, they are the two places past its end. */
static inline size_t vs_chosen_parents_place(const vs_childless *self, size_t order)
{
    return self->width + (self->set->by_order ? 2 * order : 0);
}

static inline size_t vs_allowed_parents_place(const vs_childless *self, size_t order)
{
    return vs_chosen_parents_place(self, order) + 1;
}

/* About how many nanoseconds the two functions below spend on this state. */
size_t vs_state_steps(const vs_childless *self, const uint32_t *state);

/* Adds the state's models to the factor's inside. `log_weight` is that of its choices of parents.
 */
vs_status vs_add_state(vs_childless *self, vs_text state, double log_weight,
                       const vs_factor *factor);

/* Fills outcome[0] with the log of the summed weights of the models of one such choice, the
 * factor's outside included, and outcome[c] with the chance there of an allowed term of class c. */
vs_status vs_state_outcome(vs_childless *self, vs_text state, const vs_factor *factor,
                           double *outcome);

#endif
