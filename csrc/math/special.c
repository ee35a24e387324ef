#include "math/special.h"

#include <float.h>

double vs_log_gamma(double x)
{
    int sign = 0;
    return x > 0 ? lgamma_r(x, &sign) : NAN;
}

static double polynomial(const double *coefficients, size_t count, double x)
{
    double value = 0;
    while (count > 0)
        value = value * x + coefficients[--count];
    return value;
}

/* From here up, seven terms of Stirling's series are good to 3e-17. */
#define STIRLING_FROM 10.0

/* log Gamma(x) less Stirling's formula, (x - 1/2) log x - x + log(2 pi) / 2. */
static double stirling_remainder(double x)
{
    static const double SERIES[] = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                    1.0 / 1188, -691.0 / 360360, 1.0 / 156};
    return polynomial(SERIES, sizeof SERIES / sizeof *SERIES, 1 / (x * x)) / x;
}

double vs_log_beta(double a, double b)
{
    if (!(a > 0 && b > 0))
        return NAN;
    const double small = fmin(a, b);
    const double large = fmax(a, b);
    if (large < STIRLING_FROM)
        return vs_log_gamma(small) + vs_log_gamma(large) - vs_log_gamma(small + large);

    /* The leading parts of Stirling's formulas cancel on paper. */
    const double growth = log1p(small / large); /* log((a + b) / large) */
    const double shared =
        stirling_remainder(large) - stirling_remainder(small + large) - (large - 0.5) * growth;
    if (small < STIRLING_FROM)
        return shared + vs_log_gamma(small) + small * (1 - log(large) - growth);
    return shared + stirling_remainder(small) + 0.5 * log(2 * M_PI / small) -
           small * log1p(large / small);
}

double vs_log_choose(double n, double k)
{
    if (k < 0 || k > n)
        return -INFINITY;
    return k == 0 || k == n ? 0 : -log1p(n) - vs_log_beta(k + 1, n - k + 1);
}

/* A point of the unit interval by its distances from both ends. The smaller one is exact. */
typedef struct {
    double x, y;
} unit_point;

static double log_distance(double distance, double other)
{
    return distance < other ? log(distance) : log1p(-other);
}

/* log B_x(a, b) up to x = (a + 1) / (a + b + 2), by the continued fraction of DiDonato and Morris
 * (1992), whose terms do not cancel when a is large. It is summed by Lentz's method. */
static double beta_fraction(unit_point at, double a, double b)
{
    enum { MOST_TERMS = 1000000 }; /* the largest a and b take about 50,000 */
    const double x = at.x;
    const double y = at.y;
    const double lambda = a * y - b * x;
    double fraction = a / (a + 1) * (lambda + 1);
    double upper = fraction;
    double lower = 0;
    for (int term = 1; term < MOST_TERMS; term++) {
        const double m = term;
        const double middle = a + (2 * m - 1);
        const double part = m * (b - m) * x / middle;
        const double numerator = (a + (m - 1)) * (a + b + (m - 1)) * x / middle * part;
        const double denominator = m + part + (a + m) * (lambda + 1 + m * (1 + y)) / (middle + 2);
        lower = 1 / (denominator + numerator * lower);
        upper = denominator + numerator / upper;
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) <= 2 * DBL_EPSILON)
            return a * log_distance(x, y) + b * log_distance(y, x) - log(fraction);
    }
    return NAN;
}

/* The log of the integral of u^(b - 1) (1 - u)^(a - 1) from `near` to `far`, by the binomial
 * series of its second factor. Needs far <= 2/3 and a far <= 2. */
static double beta_series(double near, double far, double a, double b)
{
    const double log_ratio = fmin(log(near / far), 0);
    double sum = 0;
    double coefficient = 1;
    for (int n = 0; fabs(coefficient) > DBL_EPSILON / 8; n++) {
        sum -= coefficient * expm1((b + n) * log_ratio) / (b + n);
        coefficient *= (n + 1 - a) * far / (n + 1);
    }
    return b * log(far) + log(sum);
}

double vs_log_incomplete_beta(double x, double a, double b)
{
    if (!(x >= 0 && x <= 1 && a > 0 && b > 0 && fmax(a, b) <= VS_INCOMPLETE_BETA_LIMIT))
        return NAN;
    if (x == 0)
        return -INFINITY;
    if (x == 1)
        return vs_log_beta(a, b);
    const unit_point at = {x, 1 - x};
    const unit_point turn = {(a + 1) / (a + b + 2), (b + 1) / (a + b + 2)};
    if (x < 0.5 ? at.x <= turn.x : at.y >= turn.y)
        return beta_fraction(at, a, b);
    /* With a small b nearly all of B(a, b) lies beyond x, and subtracting it would cancel. */
    if (b < 1)
        return vs_log_add(beta_fraction(turn, a, b), beta_series(at.y, turn.y, a, b));
    const double whole = vs_log_beta(a, b);
    return whole + vs_log1m_exp(beta_fraction((unit_point){at.y, at.x}, b, a) - whole);
}

/* W near -1/e, as a series in p = sqrt(2 (e x + 1)) (Corless and others, 1996). */
static double lambert_near_branch(double p)
{
    static const double SERIES[] = {
        -1, 1, -1.0 / 3, 11.0 / 72, -43.0 / 540, 769.0 / 17280, -221.0 / 8505, 680863.0 / 43545600};
    return polynomial(SERIES, sizeof SERIES / sizeof *SERIES, p);
}

double vs_lambert_w(double x)
{
    const double inverse_e = 0.36787944117144233;
    const double inverse_e_error = -1.2428753672788363e-17;
    if (!(x >= -inverse_e && x < INFINITY))
        return NAN;
    if (x == 0)
        return x;
    const double p = sqrt(2 * M_E * fmax(x + inverse_e + inverse_e_error, 0));
    if (p < 0.02)
        return lambert_near_branch(p);
    /* Newton's method on w + log(w / x) = 0. From these starts five steps reach full precision. */
    double w = p < 1 ? lambert_near_branch(p) : log1p(x);
    for (int step = 0; step < 7; step++)
        w *= (1 + log(x / w)) / (1 + w);
    return w;
}

double vs_log_sum(const double *values, size_t count)
{
    double largest = -INFINITY;
    for (size_t i = 0; i < count; i++)
        largest = values[i] > largest || isnan(values[i]) ? values[i] : largest;
    if (!isfinite(largest))
        return largest;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += exp(values[i] - largest);
    return largest + log(sum);
}
