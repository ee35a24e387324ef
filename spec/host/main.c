/* Runs the C tests from the repository's root, each in a process of its own. With arguments, runs
 * only those whose names hold one of them. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

static bool is_wanted(const char *name, char **words)
{
    for (char **word = words; *word; word++)
        if (strstr(name, *word))
            return true;
    return !*words;
}

/* Returns in the child too, so that it leaves through main and LeakSanitizer runs. */
static bool run_in_child(const test *one, bool *passed)
{
    const double started = seconds_now();
    int status = 0;
    (void)fflush(stdout);
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(600); /* a hang is a failure */
        one->run();
        return true;
    }
    CHECK(waitpid(child, &status, 0) == child);
    *passed = status == 0;
    printf("%s %s (%.1f s)\n", *passed ? "ok  " : "FAIL", one->name, seconds_now() - started);
    return false;
}

int main(int count, char **arguments)
{
    const test *const lists[] = {LOAN_TESTS,  LIMIT_TESTS,  PROCESS_TESTS,   QUOTA_TESTS,
                                 DENSE_TESTS, FAMILY_TESTS, ALLOCATION_TESTS};
    int passes = 0, failures = 0;
    for (size_t i = 0; i < sizeof lists / sizeof(const test *) && count > 0; i++)
        for (const test *one = lists[i]; one->name; one++) {
            bool passed = false;
            if (!is_wanted(one->name, arguments + 1))
                continue;
            if (run_in_child(one, &passed))
                return EXIT_SUCCESS;
            ++*(passed ? &passes : &failures);
        }
    printf("%d successes / %d failures\n", passes, failures);
    return passes > 0 && failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
