#include "search/sample/bridge.h"

#include "math/special.h"

/* A log prior whose slope changes by this much at one size has a cliff there. */
static const double CLIFF = 12;

/* In log probability: how fast lifted sizes fall away from a real one, and how far a bridge lies
 * below a blend of its two ends. It is nearer the higher, or a light end would seldom be seen. */
static const double SLOPE = 1;
static const double SAG = 1.5;
static const double LOWER_END = 0.25;

/* Past SHORT_PATH terms, a path ends once the posterior has fallen this far. */
static const double HOPELESS = 60;
enum { PATHS = 8, SHORT_PATH = 64 };

static bool has_cliff(const double *log_prior, size_t sizes)
{
    for (size_t size = 0; size + 1 < sizes; size++) {
        if (log_prior[size] == -INFINITY)
            return true;
        if (size == 0)
            continue;
        const double bend = log_prior[size + 1] - 2 * log_prior[size] + log_prior[size - 1];
        if (fabs(bend) > CLIFF)
            return true;
    }
    return false;
}

/* The log probability that dropping one term, in proportion to the weight left, drops this one. */
static vs_status log_way_back(vs_walker *walker, size_t term, double *log_chance)
{
    VS_TRY(vs_walker_look(walker));
    const vs_model *model = &walker->state.model;
    double log_total = -INFINITY;
    for (size_t i = 0; i < model->size; i++)
        log_total = vs_log_add(log_total, walker->log_weight[model->terms[i]]);
    *log_chance = log_total > -INFINITY ? walker->log_weight[term] - log_total : 0;
    return vs_poll(walker->space->job);
}

/* Grows a model at random. By sequential importance sampling, that estimates the total weight of
 * each size without bias. */
static vs_status add_path(vs_walker *walker, vs_random *random, double *log_mass)
{
    const vs_space *space = walker->space;
    const double *log_prior = space->problem->log_prior;
    double estimate = 0;
    double highest = log_prior[0];
    VS_TRY(vs_walker_place(walker, (vs_model){0}));
    for (size_t size = 1; size < space->sizes; size++) {
        size_t term = VS_NO_TERM;
        double log_total = 0;
        double log_back = 0;
        VS_TRY(VS_DISPATCH(space->job->isa, vs_walker_draw_entrant)(walker, random, &term,
                                                                    &log_total));
        if (term == VS_NO_TERM)
            break;
        estimate += log_total - walker->state.log_weight;
        VS_TRY(vs_walker_step(walker, term));
        VS_TRY(log_way_back(walker, term, &log_back));
        estimate += log_back;
        log_mass[size] = vs_log_add(log_mass[size], estimate - log(PATHS));
        const double height = estimate + log_prior[size];
        highest = fmax(highest, height);
        if (size > SHORT_PATH && height > -INFINITY && height < highest - HOPELESS)
            break;
    }
    return VS_OK;
}

void vs_set_working_prior(vs_space *space, size_t size, double log_prior)
{
    const double real = space->problem->log_prior[size];
    space->log_prior[size] = fmax(log_prior, real);
    space->real_share[size] = real > -INFINITY ? exp(real - space->log_prior[size]) : 0;
}

/* Fills the valleys of the posterior of size, and eases its slopes. */
static void lift(vs_space *space, const double *log_mass, double *slope_right, double *peak_right)
{
    const double *real = space->problem->log_prior;
    double slope = -INFINITY;
    double peak = -INFINITY;
    for (size_t size = space->sizes; size-- > 0;) {
        const double height = real[size] + log_mass[size];
        slope = fmax(height, slope - SLOPE);
        peak = fmax(height, peak);
        slope_right[size] = slope;
        peak_right[size] = peak;
    }
    slope = -INFINITY;
    peak = -INFINITY;
    for (size_t size = 0; size < space->sizes && log_mass[size] > -INFINITY; size++) {
        const double height = real[size] + log_mass[size];
        slope = fmax(height, slope - SLOPE);
        peak = fmax(height, peak);
        const double lower = fmin(peak, peak_right[size]);
        const double higher = fmax(peak, peak_right[size]);
        const double bridge = LOWER_END * lower + (1 - LOWER_END) * higher - SAG;
        const double slopes = fmax(slope, slope_right[size]);
        vs_set_working_prior(space, size, fmax(slopes, bridge) - log_mass[size]);
    }
}

vs_status vs_build_bridges(vs_space *space, vs_walker *walker, vs_random random, bool *has_mass)
{
    const size_t sizes = space->sizes;
    const double *real = space->problem->log_prior;
    *has_mass = real[0] > -INFINITY;
    if (!has_cliff(real, sizes))
        return VS_OK;
    double *log_mass = VS_NEW(space->job, double, 3 * sizes);
    VS_TRY(vs_job_status(space->job));
    for (size_t size = 1; size < sizes; size++)
        log_mass[size] = -INFINITY;
    for (int path = 0; path < PATHS && (path == 0 || vs_now() < space->deadline); path++)
        VS_TRY(add_path(walker, &random, log_mass));
    for (size_t size = 0; size < sizes; size++)
        *has_mass |= real[size] + log_mass[size] > -INFINITY;
    lift(space, log_mass, log_mass + sizes, log_mass + 2 * sizes);
    vs_free(space->job, log_mass);
    return VS_OK;
}

bool vs_lower_bridges(vs_space *space, const double *time)
{
    double enough = 0;
    double total = 0;
    for (size_t size = 0; size < space->sizes; size++) {
        enough += time[size] * space->real_share[size];
        total += time[size];
    }
    enough += total / 100;
    bool by_much = false;
    for (size_t size = 0; size < space->sizes; size++)
        if (time[size] > 2 * enough) {
            vs_set_working_prior(space, size, space->log_prior[size] - log(time[size] / enough));
            by_much |= time[size] > 8 * enough;
        }
    return by_much;
}
