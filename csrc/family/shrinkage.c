#include "family/shrinkage.h"

#include <math.h>

#include <lapacke.h>

/* Points lighter than this would only draw a Gauss rule's nodes away from the mass. */
static const double NEGLIGIBLE = 1e-13;

/* Until they are normalised, a point holds the log of its mass. */
void vs_add_shrinkage(vs_shrinkage *shrinkage, double t, double log_mass)
{
    if (shrinkage->count == shrinkage->room) {
        const size_t room = 2 * shrinkage->room + 512;
        vs_point *more =
            vs_grow(shrinkage->job, shrinkage->points, shrinkage->count, room, sizeof *more);
        if (!more)
            return;
        shrinkage->points = more;
        shrinkage->room = room;
    }
    shrinkage->points[shrinkage->count++] = (vs_point){t, log_mass};
}

vs_status vs_normalise_shrinkage(vs_shrinkage *shrinkage)
{
    VS_TRY(vs_job_status(shrinkage->job));
    double highest = -INFINITY;
    for (size_t i = 0; i < shrinkage->count; i++)
        if (shrinkage->points[i].mass > highest)
            highest = shrinkage->points[i].mass;
    if (!isfinite(highest))
        return vs_fail(shrinkage->job, "the model has no mass under the coefficient prior");

    double total = 0;
    double sum = 0;
    for (size_t i = 0; i < shrinkage->count; i++) {
        shrinkage->points[i].mass = exp(shrinkage->points[i].mass - highest);
        total += shrinkage->points[i].mass;
        sum += shrinkage->points[i].mass * shrinkage->points[i].t;
    }
    shrinkage->mean = sum / total;
    shrinkage->variance = 0;
    for (size_t i = 0; i < shrinkage->count; i++) {
        const double gap = shrinkage->points[i].t - shrinkage->mean;
        shrinkage->points[i].mass /= total;
        shrinkage->variance += shrinkage->points[i].mass * gap * gap;
    }
    return VS_OK;
}

static void add_g(void *shrinkage, double g, double log_mass)
{
    vs_add_shrinkage(shrinkage, 1 / (1 + g), log_mass);
}

/* The null model has t = 0, for want of any slope. */
vs_status vs_find_g_shrinkage(const vs_g_prior *prior, size_t rank, double q,
                              vs_shrinkage *shrinkage)
{
    shrinkage->count = 0;
    if (rank == 0)
        vs_add_shrinkage(shrinkage, 0, 0);
    else if (rank <= prior->max_columns)
        vs_visit_posterior_g(prior, rank, q, add_g, shrinkage);
    return vs_normalise_shrinkage(shrinkage);
}

/* A point's place in u, and the last two orthonormal polynomials there, times its root mass. */
typedef struct {
    double u;
    double current;
    double previous;
} entry;

/* Stieltjes' procedure: the Jacobi matrix, of up to the given order. Returns its order. */
static size_t jacobi_matrix(entry *entries, size_t count, size_t order, double *diagonal,
                            double *off_diagonal)
{
    for (size_t j = 0;; j++) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += entries[i].u * entries[i].current * entries[i].current;
        diagonal[j] = sum;
        if (j + 1 == order)
            return order;

        /* The three-term recurrence. */
        const double last_off_diagonal = j > 0 ? off_diagonal[j - 1] : 0;
        double square = 0;
        for (entry *e = entries; e < entries + count; e++) {
            const double next = (e->u - sum) * e->current - last_off_diagonal * e->previous;
            e->previous = e->current;
            e->current = next;
            square += next * next;
        }
        off_diagonal[j] = sqrt(square);
        if (!(off_diagonal[j] > 1e-9 * sum))
            return j + 1;
        const double factor = 1 / off_diagonal[j];
        for (size_t i = 0; i < count; i++)
            entries[i].current *= factor;
    }
}

/* The rule's variable u. The odds are gain / q: infinite in a saturated model, and 0 in one
 * that explains nothing. */
static double to_rule(double t, double odds)
{
    if (odds == INFINITY)
        return sqrt(t);
    return odds > 0 ? log1p(t * odds) : t;
}

static double from_rule(double u, double odds)
{
    if (odds == INFINITY)
        return u * u;
    return odds > 0 ? expm1(u) / odds : u;
}

/* Golub and Welsch (1969): the nodes are the Jacobi matrix's eigenvalues. */
vs_status vs_gauss_rule(const vs_shrinkage *shrinkage, double q, double gain, vs_point *nodes,
                        size_t *count)
{
    if (shrinkage->count == 1) {
        nodes[0] = shrinkage->points[0];
        *count = 1;
        return VS_OK;
    }
    const double odds = gain / q;
    entry *entries = VS_NEW(shrinkage->job, entry, shrinkage->count);
    VS_TRY(vs_job_status(shrinkage->job));
    size_t used = 0;
    double least = 1;
    double most = 0;
    for (const vs_point *p = shrinkage->points; p < shrinkage->points + shrinkage->count; p++)
        if (p->mass > NEGLIGIBLE) {
            entries[used++] = (entry){to_rule(p->t, odds), sqrt(p->mass), 0};
            least = p->t < least ? p->t : least;
            most = p->t > most ? p->t : most;
        }
    double u[VS_MOST_NODES];
    double off_diagonal[VS_MOST_NODES];
    double work[2 * VS_MOST_NODES];
    double vectors[VS_MOST_NODES * VS_MOST_NODES];
    const size_t order = jacobi_matrix(entries, used, *count, u, off_diagonal);
    vs_free(shrinkage->job, entries);
    if (LAPACKE_dstev_work(LAPACK_COL_MAJOR, 'V', (lapack_int)order, u, off_diagonal, vectors,
                           (lapack_int)order, work) != 0)
        return vs_fail(shrinkage->job, "the quadrature rule for g did not converge");
    *count = 0;
    for (size_t j = 0; j < order; j++) {
        const double mass = vectors[j * order] * vectors[j * order];
        const double t = from_rule(u[j], odds);
        if (mass > NEGLIGIBLE)
            nodes[(*count)++] = (vs_point){fmin(fmax(t, least), most), mass};
    }
    return VS_OK;
}

double vs_shrinkage_at(const vs_shrinkage *shrinkage, double uniform)
{
    for (size_t i = 0; i < shrinkage->count; i++) {
        uniform -= shrinkage->points[i].mass;
        if (uniform < 0)
            return shrinkage->points[i].t;
    }
    return shrinkage->mean;
}
