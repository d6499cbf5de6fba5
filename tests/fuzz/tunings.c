/* An export is imported, and then each of its choices is planned for a few problems. */
#include <stdlib.h>
#include <weft/tuning.h>

#include "base/integers.h"
#include "fuzz/target.h"
#include "support/cases.h"

static const char *const lines[] = {
    "conv2d 1x32x14x14:nhwc 48x32x3x3 48 padding=1",
    "conv2d 1x32x14x14:nchw4c 32x1x3x3 padding=1 groups=32",
    "matmul 70x90 90x50",
    "convert 4x24x30x30 to=nhwc",
    "mean 4x24x30x30:nhwc axes=2,3",
    "max_pool2d 1x16x30x30:nchw8c kernel=3 stride=2",
    "softmax 64x1000 axis=1",
};

static void plan_choice(weft_context *context, const char *text) {
    static weft_case cases[WEFT_LENGTH(lines)];
    for (int index = 0; index < WEFT_LENGTH(lines); index++) {
        weft_choice choice;
        if (!cases[index].op)
            assert_ok(bind_case(lines[index], &cases[index]));
        if (weft_choice_parse(cases[index].op, text, &choice))
            sketch_variants(context, &cases[index].call, &choice.settings);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    weft_context *context = context_for(bytes);
    char *text = strndup((const char *)data, bytes);
    if (weft_tunings_import(context, text, NULL) == WEFT_OK)
        for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
            if (strchr(line, '\t'))
                plan_choice(context, strrchr(line, '\t') + 1);
    weft_tunings_release(&context->tunings);
    context->tunings = (weft_tunings){0};
    free(text);
    return 0;
}
