/* The lanes of a vector hold different combinations, so none depends on its neighbours. */
#include "posterior/estimate/combination.h"

#include "base/vector.h"

/* Vectors worked on together, so that one's additions need not wait for another's. */
enum { GROUP = 4, GROUP_LANES = GROUP * VS_LANES, POLL_WORK = 1 << 16 };

/* The rounding of a'Ca is about 1e-15 of (sum of |a| SD)^2; past this ratio it would show. */
static const double MOST_CANCELLATION = 1e9;

VS_INLINE void subtract_multiple(double *run, double factor, const double *other, size_t count)
{
    for (size_t i = 0; i < count; i += VS_LANES)
        vs_store(run + i, vs_load(run + i) - factor * vs_load(other + i));
}

/* A run of zeros for a column with nothing left. */
VS_INLINE void divide(double *run, double divisor, size_t count)
{
    const double factor = divisor != 0 ? 1 / divisor : 0;
    for (size_t i = 0; i < count; i += VS_LANES)
        vs_store(run + i, vs_load(run + i) * factor);
}

/* With u = null_factor'^-1 null: a = (a - projection'u) / length, and extra gains |u|^2.
 * Where the scale is known, each member has its own variance of u'noise instead. */
static vs_status integrate_null_model(vs_block *block)
{
    const vs_units *units = block->units;
    const size_t k0 = units->null_factor.rows;
    const size_t count = block->count;
    memset(block->centre, 0, sizeof block->centre);
    for (size_t j = 0; j < k0; j++) {
        double *u = block->null + j * VS_BLOCK;
        for (size_t i = 0; i < j; i++)
            subtract_multiple(u, *vs_at(units->null_factor, i, j), block->null + i * VS_BLOCK,
                              count);
        divide(u, *vs_at(units->null_factor, j, j), count);
        if (vs_has_known_scale(block->ensemble)) {
            const double noise = block->ensemble->noise[j] / vs_response_length(units);
            subtract_multiple(block->centre, -noise, u, count);
            continue;
        }
        for (size_t i = 0; i < count; i += VS_LANES)
            vs_store(block->extra + i, vs_load(block->extra + i) + vs_load(u + i) * vs_load(u + i));
    }
    for (size_t j = 0; j < block->ensemble->active_count; j++) {
        const size_t column = block->ensemble->active[j];
        double *a = block->a + j * VS_BLOCK;
        for (size_t i = 0; i < k0; i++)
            subtract_multiple(a, *vs_at(units->projection, i, column), block->null + i * VS_BLOCK,
                              count);
        divide(a, units->length[column], count);
        subtract_multiple(block->centre, -block->ensemble->mean[column], a, count);
        if (j % 256 == 255)
            VS_TRY(vs_poll(block->job));
    }
    return VS_OK;
}

/* a'Ca and the variance, for the GROUP_LANES combinations from `first` on. */
static void find_variances(vs_block *block, size_t first)
{
    const vs_matrix covariance = block->ensemble->covariance;
    const double *a = block->a + first;
    vs_vec form[GROUP] = {0};
    vs_vec bound[GROUP] = {0};
    for (size_t j = 0; j < covariance.columns; j++) {
        const double *column = vs_at(covariance, 0, j);
        const double sd = sqrt(fabs(column[j]));
        vs_vec sum[GROUP] = {0};
        for (size_t i = 0; i < j; i++) {
#pragma GCC unroll 4
            for (size_t v = 0; v < GROUP; v++)
                sum[v] += column[i] * vs_load(a + i * VS_BLOCK + v * VS_LANES);
        }
#pragma GCC unroll 4
        for (size_t v = 0; v < GROUP; v++) {
            const vs_vec own = vs_load(a + j * VS_BLOCK + v * VS_LANES);
            form[v] += own * (2 * sum[v] + column[j] * own);
            bound[v] += sd * vs_abs(own);
        }
    }
    for (size_t v = 0; v < GROUP; v++) {
        const size_t i = first + v * VS_LANES;
        const vs_vec variance = form[v] + block->ensemble->variance * vs_load(block->extra + i);
        const vs_mask trusted = bound[v] * bound[v] <= MOST_CANCELLATION * variance;
        vs_store(block->from_slopes + i, form[v]);
        vs_store(block->variance + i, vs_select(trusted, variance, vs_splat(NAN)));
    }
}

vs_status VS_PER_ISA(vs_settle_block)(vs_block *block)
{
    VS_TRY(integrate_null_model(block));
    const vs_ensemble *ensemble = block->ensemble;
    const bool known =
        ensemble->covariance.data && !ensemble->infinite_variance && !vs_has_known_scale(ensemble);
    if (known) {
        for (size_t first = 0; first < block->count; first += GROUP_LANES)
            find_variances(block, first);
    } else {
        for (size_t i = 0; i < block->count; i++)
            block->variance[i] = NAN;
    }
    return vs_poll(block->job);
}

/* A vs_linear_form in each lane. */
typedef struct {
    vs_vec mean;
    vs_vec shrinkable_mean;
    vs_vec variance;
    vs_vec shrinkable_variance;
    vs_vec null_space_variance;

    /* What the null part adds, whatever the shrinkage. */
    vs_vec null_mean;
    vs_vec null_variance; /* over sigma^2 */
} linear_forms;

/* u'values, for the tile's u. */
VS_INLINE vs_vec null_product(const vs_ensemble *ensemble, const double *tile, const double *values)
{
    const double *u = tile + (ensemble->active_count + 2) * VS_MAX_LANES;
    vs_vec sum = {0};
    for (size_t j = 0; j < ensemble->null_count; j++)
        sum += values[j] * vs_load(u + j * VS_MAX_LANES);
    return sum;
}

VS_INLINE void add_null_part(const vs_block *block, const double *tile, const vs_null_part *null,
                             double per_length, linear_forms *forms)
{
    forms->null_mean = per_length * null_product(block->ensemble, tile, null->shift);
    forms->null_variance = vs_splat(VS_LEAST_PREDICTOR_SD * VS_LEAST_PREDICTOR_SD);
    for (size_t j = 0; j < null->root.columns; j++) {
        const vs_vec loading = null_product(block->ensemble, tile, vs_at(null->root, 0, j));
        forms->null_variance += loading * loading;
    }
}

/* The posteriors of the tile's combinations under one member. */
VS_INLINE linear_forms forms_under(const vs_block *block, const double *tile,
                                   const vs_member *member)
{
    const size_t k = member->basis.rows;
    vs_vec *a = (vs_vec *)block->gathered;
    for (size_t j = 0; j < k; j++)
        a[j] = vs_load(tile + block->ensemble->place[member->columns[j]] * VS_MAX_LANES);

    const vs_null_part *null = &member->null;
    const double per_length = 1 / vs_response_length(block->units);
    linear_forms forms = {0};
    if (null->shift)
        add_null_part(block, tile, null, per_length, &forms);
    for (size_t i = 0; i < member->basis.columns; i++) {
        const double *direction = member->basis.data + i * k;
        const size_t length = member->triangular ? i + 1 : k;
        vs_vec loading = {0};
        if (null->shift)
            loading = per_length * null_product(block->ensemble, tile, vs_at(null->lean, 0, i));
        for (size_t j = 0; j < length; j++)
            loading += direction[j] * a[j];
        forms.mean += loading * member->score[i];
        forms.variance += loading * loading;
        if (member->triangular)
            continue;
        forms.shrinkable_mean += loading * (member->score[i] * member->share[i]);
        forms.shrinkable_variance += loading * loading * member->share[i];
        if (member->free > 0)
            forms.null_space_variance -= loading * loading * (1 / member->share[i]);
    }
    if (member->triangular) {
        forms.shrinkable_mean = forms.mean;
        forms.shrinkable_variance = forms.variance;
        return forms;
    }
    if (member->free > 0)
        for (size_t j = 0; j < k; j++)
            forms.null_space_variance += member->free * a[j] * a[j];
    forms.null_space_variance = vs_max(forms.null_space_variance, vs_splat(0));
    return forms;
}

/* Weighted sums over components, which become the moments in a vs_mixture. */
typedef struct {
    vs_vec location;
    vs_vec location_square;
    vs_vec within;
    vs_vec within_variance;
    vs_vec least_square; /* of a scale */
} component_sums;

static vs_status fill_run(const vs_block *block, const double *tile, const vs_component *components,
                          vs_student_run run, vs_mixture *mixtures, component_sums *total)
{
    const vs_ensemble *ensemble = block->ensemble;
    const vs_vec extra = vs_load(tile + ensemble->active_count * VS_MAX_LANES);
    const vs_vec centre = vs_load(tile + (ensemble->active_count + 1) * VS_MAX_LANES);
    const double per_degree = 1 / components[run.first].member->degrees;
    const size_t stride = block->stride;
    double *locations = mixtures->location;
    double *inverse_scales = mixtures->inverse_scale;
    component_sums sums = *total;
    vs_vec within = {0};
    linear_forms forms = {0};
    size_t work = 0; /* since the last poll */
    for (size_t i = run.first; i < run.end; i++) {
        const vs_member *member = components[i].member;
        const double t = components[i].t;
        const double weight = components[i].weight;
        if (i == run.first || member != components[i - 1].member) {
            forms = forms_under(block, tile, member);
            work += member->basis.rows * member->basis.columns;
        }
        if (work > POLL_WORK) {
            VS_TRY(vs_poll(block->job));
            work = 0;
        }
        const vs_vec location = forms.mean + forms.null_mean - centre - t * forms.shrinkable_mean;
        const vs_vec variance = vs_max(forms.variance - t * forms.shrinkable_variance, vs_splat(0));
        const vs_vec noise = extra + forms.null_variance;
        const vs_vec square = (member->q + t * member->gain) * per_degree * (variance + noise) +
                              member->gain * (1 - t) * per_degree * forms.null_space_variance;
        const vs_vec inverse_scale = 1 / vs_sqrt(square);
        sums.location += weight * location;
        sums.location_square += weight * location * location;
        sums.least_square = vs_min(sums.least_square, square);
        within += weight * square;
#pragma GCC unroll 8
        for (size_t lane = 0; lane < VS_LANES; lane++) {
            locations[lane * stride + i] = location[lane];
            inverse_scales[lane * stride + i] = inverse_scale[lane];
        }
    }
    sums.within += within;
    sums.within_variance += within * run.student->variance;
    *total = sums;
    return VS_OK;
}

static vs_status fill_lanes(const vs_block *block, const double *tile, vs_tier tier, size_t count,
                            vs_mixture *mixtures)
{
    component_sums sums = {.least_square = vs_splat(INFINITY)};
    for (size_t r = 0; r < tier.by_degrees.count; r++)
        VS_TRY(fill_run(block, tile, tier.components, tier.by_degrees.runs[r], mixtures, &sums));
    for (size_t lane = 0; lane < count; lane++) {
        const double centre = sums.location[lane];
        mixtures[lane].centre = centre;
        mixtures[lane].between = fmax(sums.location_square[lane] - centre * centre, 0);
        mixtures[lane].within = sums.within[lane];
        mixtures[lane].within_variance = sums.within_variance[lane];
        mixtures[lane].narrowest = sqrt(sums.least_square[lane]);
    }
    return VS_OK;
}

vs_status VS_PER_ISA(vs_fill_mixtures)(const vs_block *block, vs_tier tier, size_t count,
                                       vs_mixture *mixtures)
{
    for (size_t first = 0; first < count; first += VS_LANES)
        VS_TRY(fill_lanes(block, block->tile + first, tier, vs_least(VS_LANES, count - first),
                          mixtures + first));
    return vs_poll(block->job);
}
