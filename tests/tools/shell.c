#include "tools/shell.h"

#include "harness/harness.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void shell_enter(void) {
    char scratch[] = "/tmp/prismgpu-test-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(scratch));
    ck_assert_int_eq(chdir(scratch), 0);
    setenv("COMMAND_FOLDER", COMMAND_FOLDER, 1);
    setenv("SCRATCH", scratch, 1);
}

void shell_leave(void) {
    shell_assert("rm -r \"$SCRATCH\"");
}

int shell(const char *line) {
    setenv("LINE", line, 1);
    /* NOLINTNEXTLINE(cert-env33-c): the command is tested as a user's shell runs it */
    const int status = system("PATH=\"$COMMAND_FOLDER:$PATH\"; mkdir -p work && cd work && "
                              "eval \"$LINE\" </dev/null >../stdout 2>../stderr");
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

enum { TEXT_BYTES = 3000 };

static const char *read_text(const char *path, char text[TEXT_BYTES]) {
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    text[fread(text, 1, TEXT_BYTES - 1, file)] = '\0';
    ck_assert_int_eq(fclose(file), 0);
    return text;
}

const char *shell_output(void) {
    static char text[TEXT_BYTES];
    return read_text("stdout", text);
}

const char *shell_errors(void) {
    static char text[TEXT_BYTES];
    return read_text("stderr", text);
}

void shell_assert(const char *line) {
    if (shell(line) != 0) {
        ck_abort_msg("%s: %s", line, shell_errors());
    }
}

void shell_assert_fails(const char *line, int status, const char *text) {
    const int actual = shell(line);
    ck_assert_msg(actual == status && strstr(shell_errors(), text), "%s: status %d, %s", line,
                  actual, shell_errors());
    ck_assert_str_eq(shell_output(), "");
}

json_t *shell_json(const char *line) {
    shell_assert(line);
    ck_assert_str_eq(shell_errors(), "");
    json_error_t error;
    json_t *value = json_load_file("stdout", JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(value != NULL, "%s: %s", line, error.text);
    return value;
}
