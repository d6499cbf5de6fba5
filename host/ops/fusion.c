#include "ops/fusion.h"

bool weft_fusion_can_head(const weft_call *call) {
    (void)call;
    return false;
}

int weft_fusion_room(const weft_call *head) {
    (void)head;
    return 0;
}

bool weft_fusion_can_follow(const weft_call *call) {
    (void)call;
    return false;
}

void weft_fusion_attach(weft_call *head, const weft_chain *chain, const weft_description *inputs,
                        weft_type type) {
    for (int input = 0; input < chain->input_count; input++)
        head->inputs[head->input_count++] = inputs[input];
    head->chain = chain;
    head->output.type = type;
    head->domain = WEFT_FLOATING;
}

bool weft_fusion_can_shuffle(const weft_call *head, const weft_call *shuffle) {
    (void)head, (void)shuffle;
    return false;
}
