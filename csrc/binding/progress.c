#include "binding/progress.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };
static const double QUIET_SECONDS = 1;

static void print_time_left(double seconds)
{
    if (seconds < 100)
        (void)fprintf(stderr, ", about %.0f s left", ceil(seconds));
    else if (seconds < 6000)
        (void)fprintf(stderr, ", about %.0f min left", seconds / 60);
    else
        (void)fprintf(stderr, ", about %.0f h left", seconds / 3600);
}

bool vs_draw_progress(double share, double seconds)
{
    if (seconds < QUIET_SECONDS || !isatty(STDERR_FILENO))
        return false;
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i + 1 <= share * BAR_WIDTH ? '#' : '-';
    (void)fprintf(stderr, "\rvarsel [%s] %.0f%%", bar, floor(100 * share));
    if (share > 0)
        print_time_left(seconds * (1 - share) / share);
    (void)fputs("\033[K", stderr);
    return true;
}

void vs_erase_progress(void)
{
    (void)fputs("\r\033[K", stderr);
}
