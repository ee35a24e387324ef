#include "family/gaussian/stub_overlap.h"

#include <string.h>

#include "math/householder.h"

enum { REMEMBERED = 16 };

/* That of any model whose terms that may overlap are these. */
typedef struct {
    size_t *terms; /* ascending */
    size_t size;
    size_t *columns;   /* of z, for each row of `vectors` */
    vs_matrix vectors; /* orthonormal */
    vs_matrix system;  /* scratch: a row for each vector, and one column more */
    size_t room;       /* for the values of those two */
} null_space;

struct vs_projector {
    vs_model_fit fit;
    const double *reference;
    null_space recent[REMEMBERED];
    size_t oldest;
    size_t *terms;       /* scratch */
    size_t *position_of; /* scratch, by column; all 0 between calls */
    double *products;    /* scratch, by position */
};

vs_projector *vs_new_projector(vs_job *job, const vs_problem *problem, const double *reference)
{
    vs_projector *self = VS_NEW(job, vs_projector, 1);
    if (!self)
        return NULL;
    const size_t side = problem->z.columns;
    *self = (vs_projector){.fit = {.job = job, .problem = problem},
                           .reference = reference,
                           .terms = VS_NEW(job, size_t, problem->terms),
                           .position_of = VS_NEW(job, size_t, side),
                           .products = VS_NEW(job, double, side)};
    for (size_t i = 0; i < REMEMBERED; i++) {
        self->recent[i].terms = VS_NEW(job, size_t, problem->terms);
        self->recent[i].columns = VS_NEW(job, size_t, side);
    }
    return vs_job_status(job) == VS_OK ? self : NULL;
}

bool vs_stub_overlaps(const vs_problem *problem, const vs_stub_columns *stub)
{
    if (!problem->may_overlap)
        return false;
    size_t columns = 0;
    for (size_t i = 0; i < stub->size; i++)
        columns += vs_term_width(problem, stub->terms[i]);
    return columns > stub->rank;
}

/* Of the first `size` of the projector's scratch terms. */
static vs_status find_null_space(vs_projector *self, size_t size, null_space *space)
{
    vs_model_fit *fit = &self->fit;
    VS_TRY(vs_fit_model(fit, self->terms, size));
    const size_t aliased = fit->count - fit->rank;
    const size_t values = aliased * (fit->count + aliased + 1);
    if (values >= space->room) {
        vs_free(fit->job, space->vectors.data);
        space->room = 2 * values + 1;
        space->vectors.data = VS_NEW(fit->job, double, space->room);
        VS_TRY(vs_job_status(fit->job));
    }
    space->size = size;
    memcpy(space->terms, self->terms, size * sizeof *space->terms);
    memcpy(space->columns, fit->columns, fit->count * sizeof *space->columns);
    space->vectors = vs_packed(space->vectors.data, fit->count, aliased);
    space->system = vs_packed(space->vectors.data + fit->count * aliased, aliased, aliased + 1);
    return vs_find_null_space(fit, space->vectors);
}

static vs_status recall_null_space(vs_projector *self, const vs_stub_columns *stub,
                                   const null_space **found)
{
    const size_t size =
        vs_list_overlapping(self->fit.problem, stub->terms, stub->size, VS_NO_TERM, self->terms);
    for (size_t i = 0; i < REMEMBERED; i++) {
        *found = &self->recent[i];
        if ((*found)->size == size &&
            memcmp((*found)->terms, self->terms, size * sizeof *self->terms) == 0)
            return VS_OK;
    }
    null_space *replaced = &self->recent[self->oldest];
    self->oldest = (self->oldest + 1) % REMEMBERED;
    *found = replaced;
    return find_null_space(self, size, replaced);
}

static void mark_positions(vs_projector *self, const vs_stub_columns *stub)
{
    for (size_t i = 1; i <= stub->top; i++)
        self->position_of[stub->positions[i]] = i;
}

static void clear_positions(vs_projector *self, const vs_stub_columns *stub)
{
    for (size_t i = 1; i <= stub->top; i++)
        self->position_of[stub->positions[i]] = 0;
}

/* Subtracts the combination of null vectors that the space's system of equations asks for. */
static vs_status move_reference(vs_job *job, const null_space *space, double *reference)
{
    const size_t aliased = space->vectors.columns;
    for (size_t v = 0; v < aliased; v++)
        VS_TRY(vs_reflect(job, space->system, v, v));
    double *amounts = vs_at(space->system, 0, aliased);
    vs_back_substitute(space->system, aliased, amounts);
    for (size_t v = 0; v < aliased; v++)
        for (size_t j = 0; j < space->vectors.rows; j++)
            reference[space->columns[j]] -= amounts[v] * *vs_at(space->vectors, j, v);
    return VS_OK;
}

vs_status vs_add_aliased(vs_projector *projector, vs_stub_columns *stub, double *reference)
{
    const null_space *space = NULL;
    VS_TRY(recall_null_space(projector, stub, &space));
    const size_t aliased = space->vectors.columns;
    const size_t own_top = stub->top;
    mark_positions(projector, stub);
    for (size_t j = 0; j < space->vectors.rows; j++) {
        const size_t column = space->columns[j];
        if (projector->position_of[column] > 0)
            continue;
        const size_t equation = stub->top - own_top;
        stub->positions[++stub->top] = column;
        if (equation >= aliased)
            continue;
        for (size_t v = 0; v < aliased; v++)
            *vs_at(space->system, equation, v) = *vs_at(space->vectors, j, v);
        *vs_at(space->system, equation, aliased) = reference[column];
    }
    clear_positions(projector, stub);

    /* The tree and the QR can count differently only at the edge of rounding. A reference that
     * stays where it is costs digits, and nothing else. */
    if (stub->top - own_top != aliased)
        return VS_OK;
    return move_reference(projector->fit.job, space, reference);
}

typedef struct {
    double *values;
    size_t step, top;
} stub_moments;

static double *cross_at(stub_moments moments, size_t i)
{
    return moments.values + vs_moment_row(i) * moments.step;
}

static double *second_at(stub_moments moments, size_t i, size_t j)
{
    const size_t element = i > j ? vs_moment_row(i) + 1 + j : vs_moment_row(j) + 1 + i;
    return moments.values + element * moments.step;
}

/* The slopes lose their part along the unit vector n. So e loses n x, where x = n'e + (n'r) e[0],
 * with r the reference and e[0] the constant 1. */
static void project_off(const vs_projector *self, const null_space *space, const double *n,
                        stub_moments moments)
{
    const size_t count = space->vectors.rows;
    double along_reference = 0;
    for (size_t j = 0; j < count; j++)
        along_reference += n[j] * self->reference[space->columns[j]];

    /* The moments of x with each position, and with itself. */
    double *products = self->products;
    double cross = along_reference * *cross_at(moments, 0);
    for (size_t i = 0; i <= moments.top; i++)
        products[i] = along_reference * *second_at(moments, 0, i);
    for (size_t j = 0; j < count; j++) {
        const size_t position = self->position_of[space->columns[j]];
        cross += n[j] * *cross_at(moments, position);
        for (size_t i = 0; i <= moments.top; i++)
            products[i] += n[j] * *second_at(moments, position, i);
    }
    double square = along_reference * products[0];
    for (size_t j = 0; j < count; j++)
        square += n[j] * products[self->position_of[space->columns[j]]];

    /* With u = products - n square / 2, the second moments lose n u' + u n'. */
    for (size_t j = 0; j < count; j++)
        products[self->position_of[space->columns[j]]] -= n[j] * square / 2;
    for (size_t j = 0; j < count; j++) {
        const size_t position = self->position_of[space->columns[j]];
        *cross_at(moments, position) -= n[j] * cross;
        for (size_t i = 0; i <= moments.top; i++)
            *second_at(moments, position, i) -= n[j] * products[i];
        *second_at(moments, position, position) -= n[j] * products[position];
    }
}

vs_status vs_project_moments(vs_projector *projector, const vs_stub_columns *stub, double *moments,
                             size_t step)
{
    const null_space *space = NULL;
    VS_TRY(recall_null_space(projector, stub, &space));
    stub_moments own = {.step = step, .top = stub->top};
    own.values = moments;
    mark_positions(projector, stub);
    for (size_t v = 0; v < space->vectors.columns; v++) {
        project_off(projector, space, vs_at(space->vectors, 0, v), own);
        VS_TRY(vs_poll(projector->fit.job));
    }
    clear_positions(projector, stub);
    return VS_OK;
}
