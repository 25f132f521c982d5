/* Runs shell lines in an empty scratch folder, with the built command on the PATH. */
#ifndef TESTS_TOOLS_SHELL_H
#define TESTS_TOOLS_SHELL_H

#include <jansson.h>

/* A checked fixture. The command inherits the settings of the test device. */
void shell_enter(void);
void shell_leave(void);

/* The exit status, or 128 plus the signal. The texts below hold the start of what was printed. */
int shell(const char *line);
const char *shell_output(void);
const char *shell_errors(void);

/* The line succeeds. */
void shell_assert(const char *line);

/* The line exits with `status`, prints no result, and has `text` in its errors. */
void shell_assert_fails(const char *line, int status, const char *text);

/* The line succeeds without errors and prints JSON, which the caller releases. */
json_t *shell_json(const char *line);

#endif
