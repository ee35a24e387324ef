/* The progress bar that long work shows on standard error, when that is a terminal. */
#ifndef VS_BINDING_PROGRESS_H
#define VS_BINDING_PROGRESS_H

#include <stdbool.h>

/* Draws the bar, once the work has lasted long enough to need one. Returns whether it drew. */
bool vs_draw_progress(double share, double seconds);
void vs_erase_progress(void);

#endif
