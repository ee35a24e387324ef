/* Writes a file without losing what was there: its contents until the new ones are whole, its
 * owner, its permissions and its links. Only files.c may call this, as it checks allow_files. */
#ifndef VS_BINDING_OUTPUT_H
#define VS_BINDING_OUTPUT_H

#include <limits.h>

#include "binding/binding.h"

typedef struct {
    vs_file_writer *writer;
    void *data;
    char draft[PATH_MAX + 64];
    bool draft_is_kept; /* after a failure that left the file itself half written */
} vs_output;

/* Returns 0, an errno, or VS_WRITER_STOPPED. */
int vs_write_output(vs_output *output, const char *path);

bool vs_is_same_file(const char *path, const char *other_path);

#endif
