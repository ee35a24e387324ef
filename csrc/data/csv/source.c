/* The bytes of the input, and libcsv set up to split them. */
#include <errno.h>
#include <unistd.h>

#include "data/csv/stages.h"

static vs_status read_bytes(const vs_csv_reader *reader, size_t offset, size_t length, char *buffer)
{
    if (reader->text)
        memcpy(buffer, reader->text + offset, length);
    for (size_t done = 0; !reader->text && done < length;) {
        const ssize_t count =
            pread(reader->descriptor, buffer + done, length - done, (off_t)(offset + done));
        char cause[128];
        if (count == 0 || (count < 0 && errno != EINTR))
            return vs_fail(reader->job, "cannot read \"%s\": %s", reader->name,
                           count == 0 ? "it changed while being read"
                                      : strerror_r(errno, cause, sizeof cause));
        done += count > 0 ? (size_t)count : 0;
    }
    return vs_poll(reader->job);
}

void vs_csv_double_escaped_quotes(char *bytes, size_t length)
{
    const char *end = bytes + length;
    for (char *slash = bytes; (slash = memchr(slash, '\\', (size_t)(end - slash))); slash++)
        if (slash + 1 < end && slash[1] == '"')
            *slash = '"';
}

vs_status vs_csv_fetch(const vs_csv_reader *reader, size_t offset, size_t length, char *buffer)
{
    VS_TRY(read_bytes(reader, offset, length, buffer));
    if (reader->separator != ' ' || length == 0)
        return VS_OK;
    vs_csv_double_escaped_quotes(buffer, length);
    /* The buffer may end between a backslash and its quote. */
    char *last = buffer + length - 1;
    char next = 0;
    if (*last == '\\' && offset + length < reader->size)
        VS_TRY(read_bytes(reader, offset + length, 1, &next));
    if (next == '"')
        *last = '"';
    return VS_OK;
}

size_t vs_csv_cell_room(const vs_csv_reader *reader)
{
    return vs_least(reader->size, VS_CSV_MAX_CELL) +
           3; /* for a closing quote, and one to look at */
}

static void *refuse_memory(void *block, size_t bytes)
{
    (void)block;
    (void)bytes;
    return NULL;
}

void vs_csv_start_parser(struct csv_parser *parser, char separator, bool strict, char *cell,
                         size_t room)
{
    unsigned char options = CSV_REPALL_NL;
    if (strict)
        options |= CSV_STRICT | CSV_STRICT_FINI;
    if (separator == ' ')
        options |= CSV_EMPTY_IS_NULL;
    csv_init(parser, options);
    csv_set_delim(parser, (unsigned char)separator);
    /* libcsv's allocator takes no context, so it could not charge the job. */
    csv_set_realloc_func(parser, refuse_memory);
    parser->entry_buf = memset(cell, 0, room);
    parser->entry_size = room - 1;
}

vs_status vs_csv_reject(const vs_csv_reader *reader, size_t line, int code)
{
    if (code == CSV_EPARSE)
        return vs_fail(
            reader->job,
            "%s:%zu: a quote is out of place or never closed; a cell that holds a quote "
            "must be in quotes itself, with that quote doubled (in R, qmethod = \"double\")",
            reader->name, line);
    return vs_fail(reader->job,
                   "%s:%zu: a cell is longer than the limit of %d bytes; is a quote left open?",
                   reader->name, line, VS_CSV_MAX_CELL);
}

static size_t space_at(const char *bytes, size_t length)
{
    if (length >= 2 && memcmp(bytes, "\xc2\xa0", 2) == 0)
        return 2;
    return length >= 1 && (*bytes == ' ' || *bytes == '\t');
}

vs_text vs_csv_trim(vs_text cell)
{
    for (size_t step; (step = space_at(cell.bytes, cell.length)) > 0; cell.length -= step)
        cell.bytes += step;
    while (cell.length > 0) {
        const char *end = cell.bytes + cell.length;
        const size_t step =
            cell.length >= 2 && space_at(end - 2, 2) == 2 ? 2 : space_at(end - 1, 1);
        if (step == 0)
            break;
        cell.length -= step;
    }
    return cell;
}

size_t vs_csv_count_lines(vs_text text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.bytes[i] == '\r' ||
                 (text.bytes[i] == '\n' && (i == 0 || text.bytes[i - 1] != '\r'));
    return count;
}
