#include "family/shrinkage.h"

#include <math.h>

#include <lapacke.h>

#include "math/special.h"

/* Points lighter than this would only draw a Gauss rule's nodes away from the mass. */
static const double NEGLIGIBLE = 1e-13;

/* Until `normalise`, a point holds the log of its mass. */
static void add_point(vs_shrinkage *self, double t, double log_mass)
{
    if (self->count == self->room) {
        vs_point *more = vs_grow(self->job, self->points, self->count, 2 * self->room + 512,
                                 sizeof *self->points);
        if (!more)
            return;
        self->points = more;
        self->room = 2 * self->room + 512;
    }
    self->points[self->count++] = (vs_point){t, log_mass};
}

static vs_status normalise(vs_shrinkage *self)
{
    VS_TRY(vs_job_status(self->job));
    double highest = -INFINITY, total = 0, sum = 0;
    for (size_t i = 0; i < self->count; i++)
        highest = self->points[i].mass > highest ? self->points[i].mass : highest;
    if (!isfinite(highest))
        return vs_fail(self->job, "the model has no mass under the coefficient prior");
    for (size_t i = 0; i < self->count; i++) {
        self->points[i].mass = exp(self->points[i].mass - highest);
        total += self->points[i].mass;
        sum += self->points[i].mass * self->points[i].t;
    }
    self->mean = sum / total;
    self->variance = 0;
    for (size_t i = 0; i < self->count; i++) {
        const double gap = self->points[i].t - self->mean;
        self->points[i].mass /= total;
        self->variance += self->points[i].mass * gap * gap;
    }
    return VS_OK;
}

static void add_g(void *data, double g, double log_mass)
{
    add_point(data, 1 / (1 + g), log_mass);
}

vs_status vs_shrinkage_under_g(vs_shrinkage *shrinkage, const vs_g_prior *prior, size_t k, double q)
{
    shrinkage->count = 0;
    if (k == 0)
        add_point(shrinkage, 0, 0);
    else if (k <= prior->max_columns)
        vs_visit_posterior_g(prior, k, q, add_g, shrinkage);
    return normalise(shrinkage);
}

/* t = r / (r + ratio), where r / (1 + r) ~ Beta(a, b), by the trapezoidal rule in log r. It goes
 * outwards from the mode until neither the mass nor t^2 has anything left. */
static void add_beta(vs_shrinkage *self, double a, double b, double ratio)
{
    const double mode = log(a / b), step = fmin(0.5, 0.6 * sqrt(1 / a + 1 / b)), depth = 36;
    const double peak = -a * vs_log1p_exp(-mode) - b * vs_log1p_exp(mode);
    const double typical = 1 / (1 + ratio * b / a);
    for (int direction = -1; direction <= 1; direction += 2)
        for (int i = direction > 0; vs_job_status(self->job) == VS_OK; i++) {
            const double x = mode + direction * i * step, t = 1 / (1 + ratio * exp(-x));
            const double log_mass = -a * vs_log1p_exp(-x) - b * vs_log1p_exp(x) - peak;
            if (!(log_mass + 2 * log(fmax(t / typical, 1)) > -depth))
                break;
            add_point(self, t, log_mass);
        }
}

vs_status vs_shrinkage_under_fbf(vs_shrinkage *shrinkage, size_t degrees, size_t k, double q,
                                 double gain)
{
    shrinkage->count = 0;
    /* Maruyama and George's t = u Q / (Q + A (1 - u)). A saturated model's data say nothing of t.
     */
    if (k < degrees)
        add_beta(shrinkage, (double)k / 2 + 0.25, (double)(degrees - k) / 2 - 0.25, 1 + gain / q);
    else
        add_beta(shrinkage, 0.5, 0.5, 1);
    return normalise(shrinkage);
}

/* A point's place in u, and the last two orthonormal polynomials there, times its root mass. */
typedef struct {
    double u, current, previous;
} entry;

/* Stieltjes' procedure: the Jacobi matrix, of up to the given order. Returns its order. */
static size_t jacobi_matrix(entry *entries, size_t count, size_t order, double *diagonal,
                            double *beside)
{
    for (size_t j = 0;; j++) {
        double sum = 0, square = 0;
        for (size_t i = 0; i < count; i++)
            sum += entries[i].u * entries[i].current * entries[i].current;
        diagonal[j] = sum;
        if (j + 1 == order)
            return order;
        for (entry *e = entries; e < entries + count; e++) {
            const double next =
                (e->u - sum) * e->current - (j > 0 ? beside[j - 1] * e->previous : 0);
            e->previous = e->current;
            e->current = next;
            square += next * next;
        }
        beside[j] = sqrt(square);
        if (!(beside[j] > 1e-9 * sum))
            return j + 1;
        const double factor = 1 / beside[j];
        for (size_t i = 0; i < count; i++)
            entries[i].current *= factor;
    }
}

/* The rule's variable u. The odds are gain / q: infinite in a saturated model, and 0 in one
 * that explains nothing. */
static double to_rule(double t, double odds)
{
    return odds == INFINITY ? sqrt(t) : odds > 0 ? log1p(t * odds) : t;
}

static double from_rule(double u, double odds)
{
    return odds == INFINITY ? u * u : odds > 0 ? expm1(u) / odds : u;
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
    double least = 1, most = 0;
    for (const vs_point *p = shrinkage->points; p < shrinkage->points + shrinkage->count; p++)
        if (p->mass > NEGLIGIBLE) {
            entries[used++] = (entry){to_rule(p->t, odds), sqrt(p->mass), 0};
            least = p->t < least ? p->t : least;
            most = p->t > most ? p->t : most;
        }
    double u[VS_MOST_NODES], beside[VS_MOST_NODES], work[2 * VS_MOST_NODES];
    double vectors[VS_MOST_NODES * VS_MOST_NODES];
    const size_t order = jacobi_matrix(entries, used, *count, u, beside);
    vs_free(shrinkage->job, entries);
    if (LAPACKE_dstev_work(LAPACK_COL_MAJOR, 'V', (lapack_int)order, u, beside, vectors,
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
