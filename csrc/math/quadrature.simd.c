#include "math/quadrature.h"

#include <float.h>

#include "base/vector.h"

enum { VECTORS = VS_INTEGRALS / VS_LANES, HALF = VS_PANEL_NODES / 2, MAX_DEPTH = 48 };

/* Caps the work on an integrand that is all noise. */
enum { MAX_SPLITS = 2000 };

static const double TOLERANCE = 1e-12;
static const double GROWTH = 3;      /* of each panel over the last, going outwards */
static const double LOWEST = -1e300; /* a log scale that, unlike -infinity, can be subtracted */

/* The positive nodes, their weights, and the weights that give those two Legendre coefficients. */
static const struct {
    double node, weight, even_tail, odd_tail;
} RULE[HALF] = {
    {0.06683799373722858, 0.13347684386698638, -0.03307153453, -0.252898506},
    {0.19932125339083268, 0.13109494187360393, 0.09774049952, 0.2506318541},
    {0.3282476133755109, 0.1263736420280208, -0.1580366464, -0.2460772984},
    {0.4513163732143226, 0.11939719370249131, 0.211205939, 0.2391885351},
    {0.5663313579792953, 0.1102900868929686, -0.2547222169, -0.2298854787},
    {0.6712401052641287, 0.09921482768408359, 0.2863480073, 0.2180376992},
    {0.7641704824204933, 0.08636902996792907, -0.304156608, -0.2034334294},
    {0.843464070154872, 0.07198186205529399, 0.3064827973, 0.1857183591},
    {0.9077056751135065, 0.0563098487246462, -0.2917193305, -0.1642613847},
    {0.9557482209298863, 0.03963168133346781, 0.2576871273, 0.1378048644},
    {0.9867305535051609, 0.022236853464711208, -0.1992797732, -0.1032238294},
    {1.0, 0.0036231884057971015, 0.08152173913, 0.04166666667},
};

typedef struct {
    double low, high;
    vs_vec log_scale[VECTORS], mass[VECTORS], tail[VECTORS]; /* the last two over e^log_scale */
} panel;

typedef struct {
    const vs_integral *integral;
    vs_vec log_scale[VECTORS], mass[VECTORS]; /* of the panels accepted so far */
    int splits;
} progress;

/* Nodes come in pairs about the middle. The ends move in a hair, to stay on this side of a jump. */
static void evaluate(const vs_integral *integral, const panel *p, double *t, double *log_value)
{
    const double middle = (p->low + p->high) / 2;
    const double half = (p->high - p->low) / 2;
    for (size_t i = 0; i < HALF; i++) {
        t[2 * i] = middle - half * RULE[i].node;
        t[2 * i + 1] = middle + half * RULE[i].node;
    }
    t[VS_PANEL_NODES - 2] = p->low + 2 * DBL_EPSILON * fabs(p->low);
    t[VS_PANEL_NODES - 1] = p->high - 2 * DBL_EPSILON * fabs(p->high);
    integral->log_integrand(integral->data, t, log_value);
}

static void measure(const vs_integral *integral, double low, double high, panel *p)
{
    double t[VS_PANEL_NODES];
    double log_value[VS_PANEL_NODES * VS_INTEGRALS];
    p->low = low;
    p->high = high;
    evaluate(integral, p, t, log_value);
    for (size_t v = 0; v < VECTORS; v++) {
        const double *values = log_value + v * VS_LANES;
        vs_vec top = vs_splat(LOWEST);
        vs_vec mass = {0};
        vs_vec even = {0};
        vs_vec odd = {0};
        for (size_t i = 0; i < VS_PANEL_NODES; i++)
            top = vs_max(vs_load(values + i * VS_INTEGRALS), top);
        for (size_t i = 0; i < HALF; i++) {
            const vs_vec left = vs_exp(vs_load(values + 2 * i * VS_INTEGRALS) - top);
            const vs_vec right = vs_exp(vs_load(values + (2 * i + 1) * VS_INTEGRALS) - top);
            mass += RULE[i].weight * (right + left);
            even += RULE[i].even_tail * (right + left);
            odd += RULE[i].odd_tail * (right - left);
        }
        p->log_scale[v] = top;
        p->mass[v] = mass * ((high - low) / 2);
        p->tail[v] = (vs_abs(even) + vs_abs(odd)) * ((high - low) / 2);
    }
}

static void show_nodes(const vs_integral *integral, const panel *p)
{
    double t[VS_PANEL_NODES];
    double log_value[VS_PANEL_NODES * VS_INTEGRALS];
    evaluate(integral, p, t, log_value);
    for (size_t i = 0; i < VS_PANEL_NODES; i++) {
        const double weight = RULE[i / 2].weight * (p->high - p->low) / 2;
        integral->visit(integral->data, t[i], log(weight) + log_value[i * VS_INTEGRALS]);
    }
}

/* Adds the panel to the sums, if it is accurate enough beside them or `must` be taken. */
static bool accept(progress *sums, const panel *p, bool must)
{
    vs_vec log_scale[VECTORS];
    vs_vec mass[VECTORS];
    for (size_t v = 0; v < VECTORS; v++) {
        log_scale[v] = vs_max(p->log_scale[v], sums->log_scale[v]);
        const vs_vec factor = vs_exp(p->log_scale[v] - log_scale[v]);
        mass[v] = sums->mass[v] * vs_exp(sums->log_scale[v] - log_scale[v]) + p->mass[v] * factor;
        /* The rule is exact to degree 45, so once a panel is resolved its relative error is about
         * the square of its coefficients of degrees 22 and 23. */
        const vs_vec tail = p->tail[v] / (p->mass[v] + DBL_MIN);
        const vs_vec error = p->mass[v] * factor * tail * vs_min(100 * tail, vs_splat(1));
        const vs_vec rounding = 16 * DBL_EPSILON * vs_abs(log_scale[v]);
        if (!must && vs_any((error > TOLERANCE * mass[v]) & (tail > rounding)))
            return false;
    }
    memcpy(sums->log_scale, log_scale, sizeof log_scale);
    memcpy(sums->mass, mass, sizeof mass);
    if (sums->integral->visit)
        show_nodes(sums->integral, p);
    return true;
}

static void refine(progress *sums, const panel *whole, int depth)
{
    if (accept(sums, whole, depth == MAX_DEPTH || sums->splits == MAX_SPLITS))
        return;
    sums->splits++;
    const double middle = (whole->low + whole->high) / 2;
    panel halves[2];
    measure(sums->integral, whole->low, middle, &halves[0]);
    measure(sums->integral, middle, whole->high, &halves[1]);
    /* The heavier half goes first, so that the lighter can be judged beside it. */
    const int first = halves[1].log_scale[0][0] > halves[0].log_scale[0][0];
    refine(sums, &halves[first], depth + 1);
    refine(sums, &halves[1 - first], depth + 1);
}

static void add_span(progress *sums, double low, double high)
{
    const vs_integral *integral = sums->integral;
    high = fmin(high, integral->high);
    low = fmax(low, integral->low);
    for (size_t i = 0; i <= integral->break_count && low < high; i++) {
        const double end = i < integral->break_count ? fmin(integral->breaks[i], high) : high;
        if (end > low) {
            panel whole;
            measure(integral, low, end, &whole);
            refine(sums, &whole, 0);
            low = end;
        }
    }
}

void VS_PER_ISA(vs_integrate)(const vs_integral *integral, double *log_integral)
{
    progress sums = {.integral = integral};
    for (size_t v = 0; v < VECTORS; v++)
        sums.log_scale[v] = vs_splat(LOWEST);
    const double centre = fmin(fmax(integral->centre, integral->low), integral->high);
    double reached = 0;
    double width = integral->width;
    while (centre - reached > integral->low || centre + reached < integral->high) {
        add_span(&sums, centre + reached, centre + (reached + width));
        add_span(&sums, centre - (reached + width), centre - reached);
        reached += width;
        width *= GROWTH;
    }
    for (size_t v = 0; v < VECTORS; v++) {
        const vs_vec log_mass = sums.log_scale[v] + vs_log(vs_max(sums.mass[v], vs_splat(DBL_MIN)));
        vs_store(log_integral + v * VS_LANES,
                 vs_select(sums.mass[v] > 0, log_mass, vs_splat(-INFINITY)));
    }
}
