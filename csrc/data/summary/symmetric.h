/* A user's matrix of correlations, cross products or covariances, seen with a diagonal of ones. It
 * is read where it lies, and never copied. */
#ifndef VS_DATA_SUMMARY_SYMMETRIC_H
#define VS_DATA_SUMMARY_SYMMETRIC_H

#include "base/job.h"
#include "math/matrix.h"

typedef struct {
    const vs_matrix *columns; /* vectors */
    size_t order;
    double *length; /* the square roots of the diagonal */
    double *scale;  /* their reciprocals; 0 for a variable that is constant */
} vs_symmetric;

static inline double vs_correlation_at(const vs_symmetric *matrix, size_t i, size_t j)
{
    return *vs_at(matrix->columns[j], i, 0) * matrix->scale[i] * matrix->scale[j];
}

/* What is wrong with a summary. The caller has the names, and so writes the message. */
typedef enum {
    VS_SUMMARY_SOUND,
    VS_SUMMARY_NOT_FINITE, /* at (row, column) */
    VS_SUMMARY_ASYMMETRIC, /* at (row, column) */
    VS_SUMMARY_TOO_LARGE,  /* at (row, column): a correlation beyond 1, or a negative variance */
    VS_SUMMARY_INDEFINITE, /* `column` cannot be related to the others as it says */
    VS_SUMMARY_SINGULAR,   /* `column` of a covariance depends on the others */
    VS_SUMMARY_HIGH_RANK,  /* n rows cannot give so many independent columns */
    VS_SUMMARY_FLIPPED,    /* the scores would suit the matrix if some had the other sign */
    VS_SUMMARY_STRAINED,   /* they look as if it were another sample's */
    VS_SUMMARY_CONTRADICTS /* they do not suit it */
} vs_summary_fault_kind;

typedef struct {
    vs_summary_fault_kind kind;
    size_t row, column;
} vs_summary_fault;

/* Two numbers that should be equal may differ by this much, on the scale of a correlation. */
#define VS_SUMMARY_SLACK 2.5e-3

/* Fills `length` and `scale`, and checks every entry. `asymmetry` gets the largest that was let
 * pass. */
vs_status vs_inspect_symmetric(vs_job *job, vs_symmetric *matrix, double *asymmetry,
                               vs_summary_fault *fault);

/* The SD of the error that rounding left in some numbers, judged by their digits. Short numbers may
 * be exact, as 0.5 is in a textbook, so there are two answers. */
typedef struct {
    double likely; /* 0 if they show no rounding */
    double most;
} vs_rounding;

/* A handful of short numbers are likely to be good to `decimals`, and any are good to one fewer. */
vs_rounding vs_judge_rounding(const double *values, size_t count, int decimals);

/* The same for a sample of the matrix's entries. */
vs_rounding vs_judge_matrix_rounding(const vs_symmetric *matrix, int decimals);

/* The SD for numbers with so many decimals. */
double vs_decimal_error(int decimals);

#endif
