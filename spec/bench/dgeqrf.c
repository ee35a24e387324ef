/* Prints the least seconds that LAPACK's own QR takes on 1,000,000 x 21 random numbers. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <lapacke.h>

enum { ROWS = 1000000, COLUMNS = 21, ROUNDS = 3 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(void)
{
    double *a = malloc(sizeof(double) * ROWS * COLUMNS), least = INFINITY;
    double tau[COLUMNS], work[64 * COLUMNS];
    lapack_int seed[4] = {0, 0, 0, 1};
    for (int round = 0; a && round < ROUNDS; round++) {
        LAPACKE_dlarnv_work(2, seed, ROWS * COLUMNS, a);
        const double started = now();
        LAPACKE_dgeqrf_work(LAPACK_COL_MAJOR, ROWS, COLUMNS, a, ROWS, tau, work, 64 * COLUMNS);
        least = fmin(least, now() - started);
    }
    free(a);
    return printf("%f\n", least) < 0;
}
