#include "support/programs.h"

weft_status list_small_programs(weft_program_list *list, int count) {
    for (int index = 0; index < count; index++) {
        weft_text options = {0};
        weft_text_add(&options, "-DVECTOR=uint -DNON_TEMPORAL=0 -DNUMBER=%d", index);
        WEFT_TRY(weft_program_list_add(list, "common/copy", options.text));
    }
    return WEFT_OK;
}

weft_status find_listed_kernels(weft_context *context, const weft_program_list *list) {
    for (int index = 0; index < list->count; index++) {
        cl_kernel kernel;
        WEFT_TRY(weft_context_kernel(context, list->programs[index].name,
                                     list->programs[index].options, &kernel));
        if (!kernel)
            return WEFT_FAIL(WEFT_DEVICE_ERROR, "program %d has no kernel", index);
    }
    return WEFT_OK;
}
