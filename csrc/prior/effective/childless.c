#include "prior/effective/childless.h"

#include <string.h>

#include "math/matrix.h"
#include "math/special.h"

enum { STEPS_PER_PRODUCT = 500, STEPS_PER_COEFFICIENT = 25, STEPS_PER_PAIR = 4 };

/* By order, k or more terms of one higher order have a chance of at most 2^-k. Past this k it
 * underflows, unless negative costs raise it. */
enum { UNDERFLOWING_TERMS = 1100 };

static size_t most_terms_of_higher_orders(const vs_connected_terms *set)
{
    double most = UNDERFLOWING_TERMS;
    for (size_t term = 0; term < set->count; term++)
        if (set->order[term] > 0 && set->cost[term] < 0)
            most -= set->cost[term] / M_LN2;
    return (size_t)most;
}

/* The number of the class with this cost, among those of the latest order. */
static vs_status find_class(vs_childless *self, vs_dictionary *classes, double cost, size_t *class)
{
    const double key[] = {(double)self->orders, cost};
    VS_TRY(vs_intern(self->set->job, classes, (vs_text){(const char *)key, sizeof key}, class));
    *class += 1;
    self->cost[*class] = cost;
    return VS_OK;
}

static vs_status find_classes(vs_childless *self)
{
    const vs_connected_terms *set = self->set;
    vs_dictionary classes = {0};
    self->first_class[0] = 1;
    self->orders = set->by_order ? 0 : 1;
    for (size_t term = 0; term < set->count; term++) {
        /* Each order starts with a class, perhaps empty, since a product needs a factor. */
        if (set->by_order && set->order[term] == self->orders) {
            self->orders++;
            VS_TRY(find_class(self, &classes, 0, &self->first_class[set->order[term]]));
        }
        if (vs_list_length(set->children, term) == 0)
            VS_TRY(find_class(self, &classes, set->cost[term], &self->class[term]));
    }
    self->width = classes.count + 1;
    self->first_class[self->orders] = self->width;
    vs_clear_dictionary(set->job, &classes);
    return VS_OK;
}

vs_status vs_classify_childless(const vs_connected_terms *set, size_t top, vs_childless *self)
{
    vs_job *job = set->job;
    const size_t orders = set->by_order ? set->by_order->heredity.orders : 1;
    *self = (vs_childless){.set = set,
                           .top = top,
                           .class = VS_NEW(job, size_t, set->count),
                           .cost = VS_NEW(job, double, set->count + orders + 1),
                           .first_class = VS_NEW(job, size_t, orders + 1),
                           .most_terms = VS_NEW(job, size_t, orders),
                           .degrees = VS_NEW(job, size_t, orders),
                           .by_class = VS_NEW(job, vs_product, orders)};
    VS_TRY(vs_job_status(job));
    VS_TRY(find_classes(self));

    const size_t most_if_higher = vs_least(top, most_terms_of_higher_orders(set));
    for (size_t order = 0; order < orders; order++)
        self->most_terms[order] = order == 0 ? top : most_if_higher;
    self->length = self->width + (set->by_order ? 2 * orders : 0);
    self->counts = VS_NEW(job, size_t, self->length);
    return vs_job_status(job);
}

size_t vs_state_steps(const vs_childless *self, const uint32_t *state)
{
    size_t terms = 0;
    size_t pairs = 0;
    for (size_t order = 0; order < self->orders; order++)
        for (size_t c = self->first_class[order]; c < self->first_class[order + 1]; c++) {
            const size_t degree = vs_least(state[c], self->most_terms[order]);
            pairs += terms * degree;
            terms += degree;
        }
    return STEPS_PER_PRODUCT * self->orders + STEPS_PER_COEFFICIENT * (terms + 2 * self->width) +
           STEPS_PER_PAIR * pairs;
}

/* Sets to[k] to from[k] times the mass of a set of this order that has k childless terms. */
static void weigh_by_order(const vs_childless *self, size_t order, const double *from, double *to)
{
    const vs_by_order *prior = self->set->by_order;
    const size_t degree = self->degrees[order];
    if (!prior) {
        memcpy(to, from, (degree + 1) * sizeof *to);
        return;
    }
    const size_t parents = self->counts[vs_chosen_parents_place(self, order)];
    size_t allowed = self->counts[vs_allowed_parents_place(self, order)];
    for (size_t c = self->first_class[order]; c < self->first_class[order + 1]; c++)
        allowed += self->counts[c];
    for (size_t k = 0; k <= degree; k++)
        to[k] = from[k] + vs_order_log_mass(prior, order, (vs_order_count){parents + k, allowed});
}

static vs_status multiply_classes(vs_childless *self, size_t order, size_t room)
{
    const size_t first = self->first_class[order];
    const size_t classes = self->first_class[order + 1] - first;
    const size_t top = vs_least(room, self->most_terms[order]);
    vs_product *product = &self->by_class[order];
    VS_TRY(vs_product_start(self->set->job, self->counts + first, classes, top, product));
    for (size_t i = 0; i < classes; i++)
        vs_set_binomial(&product->factors[i], self->counts[first + i], self->cost[first + i]);
    self->degrees[order] = product->whole->degree;
    return vs_multiply_out(product);
}

/* Takes the state in hand, and makes its products. */
static vs_status expand(vs_childless *self, vs_text state)
{
    for (size_t i = 0; i < self->length; i++) {
        uint32_t count;
        memcpy(&count, state.bytes + i * sizeof count, sizeof count);
        self->counts[i] = count;
    }
    const size_t room = self->top - self->counts[0];
    for (size_t order = 0; order < self->orders; order++)
        VS_TRY(multiply_classes(self, order, room));
    VS_TRY(vs_product_start(self->set->job, self->degrees, self->orders, room, &self->by_order));
    for (size_t order = 0; order < self->orders; order++)
        weigh_by_order(self, order, self->by_class[order].whole->inside,
                       self->by_order.factors[order].inside);
    return vs_multiply_out(&self->by_order);
}

static vs_status free_products(vs_childless *self)
{
    vs_product_free(&self->by_order);
    for (size_t order = 0; order < self->orders; order++)
        vs_product_free(&self->by_class[order]);
    return vs_poll(self->set->job);
}

vs_status vs_add_state(vs_childless *self, vs_text state, double log_weight,
                       const vs_factor *factor)
{
    VS_TRY(expand(self, state));
    const vs_factor *whole = self->by_order.whole;
    double *inside = factor->inside + self->counts[0];
    for (size_t k = 0; k <= whole->degree; k++)
        inside[k] = vs_log_add(inside[k], log_weight + whole->inside[k]);
    return free_products(self);
}

vs_status vs_state_outcome(vs_childless *self, vs_text state, const vs_factor *factor,
                           double *outcome)
{
    VS_TRY(expand(self, state));
    const vs_factor *whole = self->by_order.whole;
    memcpy(whole->outside, factor->outside + self->counts[0], (whole->degree + 1) * sizeof(double));
    VS_TRY(vs_pass_down(&self->by_order));
    outcome[0] = vs_log_total(whole);
    for (size_t order = 0; order < self->orders; order++) {
        const vs_product *product = &self->by_class[order];
        const size_t first = self->first_class[order];
        weigh_by_order(self, order, self->by_order.factors[order].outside, product->whole->outside);
        VS_TRY(vs_pass_down(product));
        for (size_t i = 0; i < product->count; i++)
            outcome[first + i] =
                vs_binomial_inclusion(&product->factors[i], self->counts[first + i]);
    }
    return free_products(self);
}
