/* weft-generate KIND TEMPLATE OUTPUT is a tool of the build. It copies the template, and replaces
 * the line that has @GENERATED@ by text made from the tables of ops, verbs and flags. That keeps
 * the man page, the bash completion, docs/ops.md and Python's op functions in step with the
 * library. */
#include <err.h>
#include <string.h>

#include "base/integers.h"
#include "generate/printers.h"

typedef void printer(void);

static printer *find_printer(const char *kind) {
    static const struct {
        const char *kind;
        printer *print;
    } printers[] = {{"man", weft_print_man_page},
                    {"completion", weft_print_completion},
                    {"markdown", weft_print_markdown},
                    {"python", weft_print_python}};
    for (int index = 0; index < WEFT_LENGTH(printers); index++)
        if (strcmp(printers[index].kind, kind) == 0)
            return printers[index].print;
    errx(2, "there is no kind '%s'", kind);
}

int main(int argc, char **argv) {
    if (argc != 4)
        errx(2, "give KIND TEMPLATE OUTPUT");
    printer *print = find_printer(argv[1]);
    if (!freopen(argv[2], "r", stdin))
        err(1, "%s", argv[2]);
    if (!freopen(argv[3], "w", stdout))
        err(1, "%s", argv[3]);
    for (char line[1024]; fgets(line, sizeof line, stdin);) {
        if (strstr(line, "@GENERATED@"))
            print();
        else
            fputs(line, stdout);
    }
    if (fclose(stdout) != 0)
        err(1, "%s", argv[3]);
}
