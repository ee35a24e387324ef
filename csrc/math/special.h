/* Special functions, in log space. Arguments outside a function's domain give NaN. */
#ifndef VS_MATH_SPECIAL_H
#define VS_MATH_SPECIAL_H

#include <math.h>
#include <stddef.h>

/* log Gamma(x), for x > 0. */
double vs_log_gamma(double x);

/* log B(a, b), for a, b > 0, without the cancellation of three log-gammas at large arguments. */
double vs_log_beta(double a, double b);

/* log C(n, k); -infinity unless 0 <= k <= n. */
double vs_log_choose(double n, double k);

#define VS_INCOMPLETE_BETA_LIMIT 1e12

/* The log of the integral of t^(a - 1) (1 - t)^(b - 1) from 0 to x, for 0 <= x <= 1 and positive a
 * and b up to VS_INCOMPLETE_BETA_LIMIT. Not regularised. */
double vs_log_incomplete_beta(double x, double a, double b);

/* The principal branch of the solution of w e^w = x, for finite x >= -1/e. */
double vs_lambert_w(double x);

/* log(1 + e^x) */
static inline double vs_log1p_exp(double x)
{
    return x > 0 ? x + log1p(exp(-x)) : log1p(exp(x));
}

/* log(1 - e^x), for x <= 0. */
static inline double vs_log1m_exp(double x)
{
    return x > -M_LN2 ? log(-expm1(x)) : log1p(-exp(x));
}

/* log(e^a + e^b) */
static inline double vs_log_add(double a, double b)
{
    const double larger = a > b ? a : b, smaller = a > b ? b : a;
    return smaller == -INFINITY ? larger : larger + log1p(exp(smaller - larger));
}

/* The log of the sum of the values' exponentials; -infinity when there are none. */
double vs_log_sum(const double *values, size_t count);

/* A sum of finite terms that carries its own rounding error (Knuth's two-sum). Starts as {0}. */
typedef struct {
    double sum, error;
} vs_running_sum;

/* Returns the total so far. */
static inline double vs_running_add(vs_running_sum *running, double term)
{
    const double sum = running->sum + term, absorbed = sum - running->sum;
    running->error += (running->sum - (sum - absorbed)) + (term - absorbed);
    running->sum = sum;
    return sum + running->error;
}

#endif
