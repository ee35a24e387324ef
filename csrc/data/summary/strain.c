#include "data/summary/strain.h"

#include <math.h>
#include <string.h>

#include "math/dense.h"
#include "math/elementwise.h"
#include "math/householder.h"

enum { LEAST_RANK = 20, MOST_SIGNALS = 48 };

/* Variables that are less alike than this are no locus, and may well all have effects. */
static const double LEAST_MEAN_INFLATION = 4;

/* A signal is clear if its squared score is this far above the largest that noise tends to give. */
static const double SIGNAL_MARGIN = 4;

static const double LEAST_LEFT = 1e-8; /* of a variable that joins the signals */
static const double LOG_ODDS = 8;      /* against noise passing the bound on its squares */
static const double HARMLESS_VARIANCE = 1.25;

/* A forward selection among the factor's columns. */
typedef struct {
    vs_job *job;
    vs_matrix r;
    vs_matrix signals;  /* an orthonormal basis of those chosen */
    vs_matrix residual; /* what they leave of the scores */
    double *left;       /* by place: the square of what they leave of a column */
    double *products;   /* by place: scratch */
} selection;

static void multiply_columns(const selection *self, vs_matrix vector)
{
    const vs_matrix products = vs_packed(self->products, self->r.columns, 1);
    memset(self->products, 0, products.rows * sizeof(double));
    VS_DISPATCH(self->job->isa, vs_add_cross_product)(1, self->r, vector, products);
}

/* Returns the number of columns if none is a clear signal. */
static size_t find_signal(const selection *self)
{
    const size_t order = self->r.columns;
    size_t best = order;
    double most = 2 * log((double)order) + SIGNAL_MARGIN;
    multiply_columns(self, self->residual);
    for (size_t place = 0; place < order; place++) {
        const double square = self->products[place] * self->products[place];
        if (self->left[place] > LEAST_LEFT && square > most * self->left[place]) {
            most = square / self->left[place];
            best = place;
        }
    }
    return best;
}

static void project_out(vs_matrix unit, vs_matrix vector)
{
    const double share = vs_dot(unit.data, vector.data, unit.rows);
    for (size_t i = 0; i < unit.rows; i++)
        vector.data[i] -= share * unit.data[i];
}

static void add_signal(selection *self, size_t place)
{
    const size_t earlier = self->signals.columns++;
    const vs_matrix unit = vs_column(self->signals, earlier);
    memcpy(unit.data, vs_at(self->r, 0, place), unit.rows * sizeof(double));
    for (size_t j = 0; j < earlier; j++)
        project_out(vs_column(self->signals, j), unit);
    const double length = sqrt(vs_dot(unit.data, unit.data, unit.rows));
    for (size_t i = 0; i < unit.rows; i++)
        unit.data[i] /= length;

    project_out(unit, self->residual);
    multiply_columns(self, unit);
    for (size_t j = 0; j < self->r.columns; j++)
        self->left[j] -= self->products[j] * self->products[j];
}

/* Laurent and Massart's (2000) bound on a chi-squared variable. */
static bool exceeds_noise(double squares, double df)
{
    const double bound = df + 2 * sqrt(LOG_ODDS * df) + 2 * LOG_ODDS;
    return squares > fmax(bound, HARMLESS_VARIANCE * df);
}

vs_status vs_detect_strain(vs_job *job, const vs_factor *factor, const double *whitened,
                           bool *is_strained)
{
    const vs_matrix r = factor->r;
    *is_strained = false;
    if (r.rows < LEAST_RANK || factor->inverse_trace < LEAST_MEAN_INFLATION * (double)r.rows)
        return VS_OK;
    const size_t most_signals = vs_least(MOST_SIGNALS, r.rows / 2);
    selection self = {.job = job,
                      .r = r,
                      .signals = vs_new_matrix(job, r.rows, most_signals),
                      .residual = vs_new_matrix(job, r.rows, 1),
                      .left = VS_NEW(job, double, r.columns),
                      .products = VS_NEW(job, double, r.columns)};
    VS_TRY(vs_job_status(job));
    self.signals.columns = 0;
    memcpy(self.residual.data, whitened, r.rows * sizeof(double));
    for (size_t place = 0; place < r.columns; place++)
        self.left[place] = vs_dot(vs_at(r, 0, place), vs_at(r, 0, place), r.rows);

    while (self.signals.columns < most_signals) {
        const size_t place = find_signal(&self);
        if (place == r.columns)
            break;
        add_signal(&self, place);
        VS_TRY(vs_poll(job));
    }
    const double squares = vs_dot(self.residual.data, self.residual.data, r.rows);
    const double df = (double)(r.rows - self.signals.columns);
    *is_strained = self.signals.columns > 1 && exceeds_noise(squares, df);
    return VS_OK;
}
