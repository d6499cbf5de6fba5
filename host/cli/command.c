/* The flags: one table gives getopt_long() its options and --help its lines. */
#include "cli/command.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/integers.h"
#include "base/spelling.h"
#include "cli/variants.h"
#include "graph/passes.h"
#include "runtime/profile.h"

typedef enum {
    OUTPUT,
    RAW,
    CHECK,
    CASES,
    OP,
    COUNT,
    ALIKE,
    EXPECT,
    VARIANTS,
    RUNS,
    TRACE,
    BUDGET,
    PARAM,
    CSV,
    PAGE,
    EXPORT,
    IMPORT,
    VARIANT,
    SEED,
    AXES,
    MEAN,
    STD,
    NO_PASS,
    DEVICE,
    PROFILE,
    DUMP,
    PRECISION,
    DEQUANTIZE,
    JSON,
    HELP,
    VERSION,
    FLAG_COUNT
} flag;

enum {
    ON_LISTS = WEFT_CHECK | WEFT_BENCH | WEFT_TUNE,
    ON_CASES = WEFT_RUN | ON_LISTS,
    ON_ALL = ~0
};
enum { HELP_COLUMN = 20 };
_Static_assert(FLAG_COUNT <= 32, "weft_command has a bit for each flag");

static const struct {
    const char *name, *value;
    int verbs;
    const char *help; /* NULL hides it */
} flags[FLAG_COUNT] = {
    [OUTPUT] = {"output", "FILE", WEFT_RUN | WEFT_REPORT,
                "or -o: the result, as .npy or .png, once for each output; or a folder"},
    [RAW] = {"raw", "FILE", WEFT_RUN, "also the result's bytes as they lie on the device"},
    [CHECK] = {"check", NULL, WEFT_RUN, "also compare with the CPU reference"},
    [CASES] = {"cases", "FILE", ON_LISTS | WEFT_REPORT,
               "a case a line, with # comments; - is standard input"},
    [OP] = {"op", "NAME", ON_LISTS | WEFT_REPORT, "only this op's cases"},
    [COUNT] = {"count", "N", WEFT_CHECK | WEFT_REPORT,
               "how many random cases, or seeds for each given case"},
    [ALIKE] = {"alike", "N", WEFT_CHECK,
               "random cases come in runs of N with one op and types, which compile less"},
    [EXPECT] = {"expect", "FILE", WEFT_CHECK,
                "also compare with another library's result, once for each output"},
    [VARIANTS] = {"variants", "all", WEFT_CHECK, "every variant that suits the case"},
    [RUNS] = {"runs", "N", WEFT_BENCH | WEFT_REPORT, "timed runs of each case (default 15)"},
    [TRACE] = {"trace", "FILE", WEFT_BENCH, "write one run of a model as a trace for Perfetto"},
    [BUDGET] = {"budget", "SECONDS", WEFT_TUNE | WEFT_REPORT,
                "about how long it may take (default 300)"},
    [PARAM] = {"param", "KNOB=A,B", WEFT_TUNE, "try just these values of a knob; may be repeated"},
    [CSV] = {"csv", "FILE", WEFT_TUNE, "write every trial there"},
    [PAGE] = {"page", "FILE", WEFT_TUNE,
              "write a page that plots the times and each knob's effect"},
    [EXPORT] = {"export", "FILE", WEFT_TUNE,
                "write this device's tunings as text, for an app to ship"},
    [IMPORT] = {"import", "FILE", WEFT_TUNE, "add such text to the tuning file (WEFT_TUNING_DB)"},
    [VARIANT] = {"variant", "NAME", ~WEFT_REPORT, "this variant, in place of the profile's choice"},
    [SEED] = {"seed", "N", ON_CASES | WEFT_REPORT, "of the random data and cases (default 0)"},
    [AXES] = {"axes", "nhwc", ON_CASES, "4-D data and axis numbers are in TensorFlow's order"},
    [MEAN] = {"mean", "R,G,B", ON_CASES, "a model gets (pixel / 255 - mean) / std (default 0)"},
    [STD] = {"std", "R,G,B", ON_CASES, "see --mean; each takes one number too (default 1)"},
    [NO_PASS] = {"no-pass", "NAME", ON_CASES,
                 "compile a model without this pass; may be repeated:"},
    [DEVICE] = {"device", "WHICH", ON_ALL, "an index or part of a name (WEFT_DEVICE)"},
    [PROFILE] = {"profile", "NAME", ON_ALL,
                 "the class of device to choose kernels for"
                 " (WEFT_PROFILE)"},
    [DUMP] = {"dump", "DIR", ON_CASES, "save each program's source and options there"},
    [PRECISION] = {"precision", "f16", ON_ALL,
                   "a model stores halves, and f16 products multiply in half where they can"},
    [DEQUANTIZE] = {"dequantize", NULL, ON_CASES, "a quantized model computes in f32"},
    [JSON] = {"json", NULL, ON_ALL, "print one JSON object a line"},
    [HELP] = {"help", NULL, ON_ALL, "or -h: print this"},
    [VERSION] = {"version", NULL, ON_ALL, NULL},
};

/* Where a flag means something else to `report`. */
static const struct {
    const char *value, *help;
} in_report[FLAG_COUNT] = {
    [OUTPUT] = {"FOLDER", "or -o: for report.html and report.json (default weft-report)"},
    [CASES] = {"FILE", "time these cases, in place of the built-in lists"},
    [COUNT] = {"N", "how many random cases to check (default 3 an op)"},
    [BUDGET] = {"SECONDS", "about how long it may take (default 240)"},
};

static weft_status parse_number(flag which, const char *word, int64_t lowest, int64_t highest,
                                int64_t *number) {
    char *end;
    errno = 0;
    *number = strtoll(word, &end, 10);
    if (end == word || *end || errno || *number < lowest || *number > highest)
        return WEFT_REFUSE("--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                           flags[which].name, lowest, highest, word);
    return WEFT_OK;
}

static weft_status parse_seconds(const char *word, double *seconds) {
    char *end;
    *seconds = strtod(word, &end);
    return !*end && *seconds > 0 && *seconds <= 1e6
               ? WEFT_OK
               : WEFT_REFUSE(
                     "--budget takes a number of seconds, above 0 and up to 1000000, not '%s'",
                     word);
}

static weft_status set_once(flag which, const char *value, const char **place) {
    if (*place)
        return WEFT_REFUSE("--%s is given twice", flags[which].name);
    *place = value;
    return WEFT_OK;
}

static weft_status parse_channels(flag which, const char *word, weft_list *list) {
    bool is_good = weft_word_numbers(word, list) && list->count >= 1 && list->count <= 4;
    for (int index = 0; is_good && index < list->count; index++)
        is_good = isfinite(list->values[index]) && (which == MEAN || list->values[index] > 0);
    return is_good ? WEFT_OK
                   : WEFT_REFUSE("--%s takes one %snumber, or one for each channel as in "
                                 "0.5,0.4,0.3, not '%s'",
                                 flags[which].name, which == MEAN ? "" : "positive ", word);
}

static weft_status add_path(flag which, const char *path, weft_words *paths) {
    if (paths->count == WEFT_MAX_WORDS)
        return WEFT_REFUSE("--%s is given over %d times%s", flags[which].name, WEFT_MAX_WORDS,
                           which == OUTPUT ? "; give one folder" : "");
    return weft_words_add(paths, path);
}

static weft_status set_flag(weft_command *command, flag which, const char *value) {
    enum { MOST_REPEATS = 1000000 };
    switch (which) {
    case OUTPUT: return add_path(which, value, &command->outputs);
    case RAW: return add_path(which, value, &command->raws);
    case CHECK: command->check = true; break;
    case CASES:
        if (command->cases)
            return WEFT_REFUSE("--cases is given twice; join the files, or run twice");
        command->cases = value;
        break;
    case OP: command->op = value; break;
    case COUNT: return parse_number(which, value, 1, MOST_REPEATS, &command->count);
    case ALIKE: return parse_number(which, value, 1, MOST_REPEATS, &command->alike);
    case EXPECT: return add_path(which, value, &command->expected);
    case VARIANTS:
        command->all_variants = strcasecmp(value, "all") == 0;
        if (!command->all_variants)
            return WEFT_REFUSE("--variants takes 'all'; for one, give --variant %s", value);
        break;
    case RUNS: return parse_number(which, value, 1, MOST_REPEATS, &command->runs);
    case TRACE: command->trace = value; break;
    case BUDGET: return parse_seconds(value, &command->budget);
    case PARAM:
        weft_text_add(&command->knobs, "%s%s", command->knobs.length ? " " : "",
                      *value ? value : "=");
        break;
    case CSV: return set_once(which, value, &command->csv);
    case PAGE: return set_once(which, value, &command->page);
    case EXPORT: return set_once(which, value, &command->exported);
    case IMPORT: return set_once(which, value, &command->imported);
    case VARIANT: command->variant = value; break;
    case SEED: return parse_number(which, value, 0, INT64_MAX - MOST_REPEATS, &command->seed);
    case AXES:
        command->channels_last = strcasecmp(value, "nhwc") == 0;
        if (!command->channels_last && strcasecmp(value, "nchw") != 0)
            return WEFT_REFUSE("--axes is nchw or nhwc, not '%s'", value);
        break;
    case MEAN: return parse_channels(which, value, &command->mean);
    case STD: return parse_channels(which, value, &command->deviation);
    case NO_PASS: weft_text_add_item(&command->skipped_passes, value); break;
    case DEVICE: command->device = value; break;
    case PROFILE: command->profile = value; break;
    case DUMP: command->dump = value; break;
    case PRECISION:
        command->in_halves = strcasecmp(value, "f16") == 0;
        if (!command->in_halves && strcasecmp(value, "f32") != 0)
            return WEFT_REFUSE("--precision is f32 or f16, not '%s'", value);
        break;
    case DEQUANTIZE: command->dequantizes = true; break;
    case JSON: command->json = true; break;
    case HELP: command->help = true; break;
    default: command->version = true;
    }
    return WEFT_OK;
}

static weft_status add_word(weft_command *command, const char *word) {
    if (command->verb)
        return weft_words_add(&command->words, word);
    command->verb = word;
    return WEFT_OK;
}

static weft_status refuse_flag(const char *word) {
    weft_text names = {0};
    for (int which = 0; which < FLAG_COUNT; which++)
        weft_text_add(&names, "--%s,", flags[which].name);
    return WEFT_REFUSE("there is no flag %s%s; see --help", word,
                       weft_spelling_hint(word, names.text).text);
}

weft_status weft_command_parse(int argc, char **argv, weft_command *command) {
    enum { WORD = 1, FIRST_FLAG = 256 }; /* as getopt_long() reports them */
    struct option options[FLAG_COUNT + 1] = {0};
    for (int which = 0; which < FLAG_COUNT; which++)
        options[which] = (struct option){flags[which].name, flags[which].value != NULL, NULL,
                                         FIRST_FLAG + which};
    for (int found; (found = getopt_long(argc, argv, "-:o:h", options, NULL)) != -1;) {
        if (found == ':')
            return WEFT_REFUSE("%s needs a value after it", argv[optind - 1]);
        if (found == '?' && optopt > 0 && optopt < FIRST_FLAG)
            return WEFT_REFUSE("there is no flag -%c; see --help", optopt);
        if (found == '?')
            return refuse_flag(argv[optind - 1]);
        if (found == WORD) {
            WEFT_TRY(add_word(command, optarg));
            continue;
        }
        flag which = found == 'o' ? OUTPUT : found == 'h' ? HELP : (flag)(found - FIRST_FLAG);
        command->given |= 1u << which;
        WEFT_TRY(set_flag(command, which, optarg));
    }
    for (; optind < argc; optind++)
        WEFT_TRY(add_word(command, argv[optind]));
    return WEFT_OK;
}

weft_status weft_command_check(const weft_command *command, weft_verb_bit verb) {
    for (int which = 0; which < FLAG_COUNT; which++)
        if (command->given >> which & 1 && !(flags[which].verbs & verb))
            return WEFT_REFUSE("%s does not take --%s; see weft %s --help", command->verb,
                               flags[which].name, command->verb);
    if (command->variant && command->all_variants)
        return WEFT_REFUSE("give --variant %s or --variants all, not both", command->variant);
    const weft_profile *profile;
    const weft_op *op = NULL;
    if (command->profile)
        WEFT_TRY(weft_profile_find(command->profile, &profile));
    if (command->op)
        WEFT_TRY(weft_op_find(command->op, &op));
    weft_graph_options options = weft_command_graph_options(command);
    WEFT_TRY(weft_passes_choose(&options, &(weft_pass_options){0}));
    return weft_variant_check(op, command->variant);
}

weft_status weft_command_check_for_ops(const weft_command *command) {
    static const flag of_models[] = {TRACE, MEAN, STD, NO_PASS};
    for (int index = 0; index < WEFT_LENGTH(of_models); index++)
        if (command->given >> of_models[index] & 1)
            return WEFT_REFUSE("--%s goes with a model, not with an op",
                               flags[of_models[index]].name);
    if (command->outputs.count > 1 || command->raws.count > 1 || command->expected.count > 1)
        return WEFT_REFUSE("there is one result, but %s is given twice",
                           command->outputs.count > 1 ? "-o"
                           : command->raws.count > 1  ? "--raw"
                                                      : "--expect");
    return WEFT_OK;
}

static void print_passes(void) {
    enum { A_LINE = 7 };
    for (int index = 0; weft_pass_name(index); index++) {
        bool ends_line = index % A_LINE == A_LINE - 1 || !weft_pass_name(index + 1);
        printf("%*s%s%s", index % A_LINE ? 1 : HELP_COLUMN + 2, "", weft_pass_name(index),
               ends_line ? "\n" : "");
    }
}

void weft_command_print_flags(weft_verb_bit verb) {
    for (int which = 0; which < FLAG_COUNT; which++) {
        if (!(flags[which].verbs & verb) || !flags[which].help)
            continue;
        bool differs = verb == WEFT_REPORT && in_report[which].help;
        const char *value = differs ? in_report[which].value : flags[which].value;
        int width = printf("  --%s %s", flags[which].name, value ? value : "");
        printf("%*s%s\n", HELP_COLUMN - width, "",
               differs ? in_report[which].help : flags[which].help);
        if (which == NO_PASS)
            print_passes();
    }
}

int weft_command_runs(const weft_command *command) {
    enum { DEFAULT_RUNS = 15 };
    return command->runs ? (int)command->runs : DEFAULT_RUNS;
}

weft_graph_options weft_command_graph_options(const weft_command *command) {
    return *WEFT_GRAPH_OPTIONS(.dequantize = command->dequantizes,
                               .precision = command->in_halves ? WEFT_F16 : WEFT_F32,
                               .skipped_passes = command->skipped_passes.text);
}

static void on_note(const char *note, void *user_data) {
    (void)user_data;
    weft_note("%s", note);
}

weft_status weft_command_open(const weft_command *command, weft_verb_bit verb,
                              weft_context **context) {
    weft_options options = WEFT_DEFAULT_OPTIONS;
    options.device = command->device;
    options.profile = command->profile;
    options.dump_directory = command->dump;
    options.strict = verb & (WEFT_CHECK | WEFT_REPORT) || command->check ||
                     (command->variant && verb != WEFT_TUNE);
    options.profiling = verb & (WEFT_BENCH | WEFT_REPORT);
    options.half_arithmetic = command->in_halves;
    options.on_note = on_note;
    return weft_context_create(&options, context);
}
