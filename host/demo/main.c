/* weft-demo: Weft's main ops on a picture, checked, timed and shown. */
#include <getopt.h>
#include <stdio.h>

#include "base/system/system.h"
#include "cli/files/outputs.h"
#include "cli/files/visible.h"
#include "pictures.h"
#include "steps.h"

static const char usage[] =
    "usage: weft-demo [PICTURE] [-o DIR] [--device WHICH]\n"
    "Runs Weft's main ops on a PNG or JPEG, or else on a drawing. It checks each against the CPU\n"
    "reference, times it, and writes pictures into DIR (default demo-output).\n";

static void on_note(const char *note, void *user_data) {
    (void)user_data;
    fputs("weft-demo: note: ", stderr);
    weft_visible_message(stderr, note, true);
}

/* Creates the output folder, and fails if pictures can't be written there. */
static weft_status make_folder(const char *folder) {
    weft_folder_make(folder);
    weft_text path = {0};
    weft_text_add(&path, "%s/*.png", folder);
    return weft_output_check(path.text);
}

static weft_status run_demo(demo *tour, const weft_options *options, const weft_array *picture) {
    WEFT_TRY(make_folder(tour->folder));
    WEFT_TRY(weft_context_create(options, &tour->context));
    weft_visible_printf(
        stdout, "Weft on %s, profile %s. A first run compiles a kernel for each row.\n\n",
        weft_context_device_name(tour->context), weft_context_profile_name(tour->context));
    demo_print_columns();
    demo_tour(tour, picture);
    WEFT_TRY(tour->status);
    WEFT_TRY(weft_outputs_write(tour->files, tour->sheet_count));
    printf("\n%d of %d results match the CPU reference. Any case above can follow `weft bench`.\n",
           tour->step_count - tour->mismatches, tour->step_count);
    printf("Of a copy: 1 is as fast as copying as many bytes; a sliding window does far more.\n");
    weft_visible_printf(stdout, "Pictures in %s:\n", tour->folder);
    fputs(tour->captions.text, stdout);
    return WEFT_OK;
}

/* Exits with 1 if a result differs from the reference, 2 for bad input, and 3 for any other
 * failure. */
int main(int argc, char **argv) {
    static const struct option flags[] = {{"output", required_argument, NULL, 'o'},
                                          {"device", required_argument, NULL, 'd'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL}};
    demo tour = {.folder = "demo-output"};
    weft_options options = WEFT_DEFAULT_OPTIONS;
    options.on_note = on_note;
    int flag;
    while ((flag = getopt_long(argc, argv, "o:h", flags, NULL)) == 'o' || flag == 'd')
        *(flag == 'o' ? &tour.folder : &options.device) = optarg;
    if (flag != -1 || argc - optind > 1 || !*tour.folder) {
        fputs(usage, flag == 'h' ? stdout : stderr);
        return flag == 'h' ? 0 : 2;
    }

    weft_array picture = {0};
    weft_status status =
        argv[optind] ? picture_read(argv[optind], &picture) : picture_draw(&picture);
    if (status == WEFT_OK)
        status = run_demo(&tour, &options, &picture);
    bool is_bad_input = status == WEFT_INVALID_ARGUMENT || status == WEFT_UNSUPPORTED;
    if (status != WEFT_OK) {
        fputs("weft-demo: ", stderr);
        weft_visible_message(stderr, weft_last_error(), !is_bad_input);
    }
    demo_release(&tour);
    weft_array_free(&picture);
    if (status == WEFT_OK)
        return tour.mismatches > 0;
    return is_bad_input ? 2 : 3;
}
