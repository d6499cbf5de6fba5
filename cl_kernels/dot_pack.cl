/* Packs weights for quad_dot.cl: four terms of a column make a word of signed bytes. A work-item
 * takes the words of four columns. */
#include "cl_kernels/quad_terms.cl"

KERNEL dot_pack(global uint4 *packed, global const void *weights, quads_plan plan) {
    int item = get_global_id(0), rest = item;
    if (item >= plan.rows)
        return;
    int column = next_digit(&rest, plan.terms.column_quads) * QUAD;
    int number = next_digit(&rest, plan.terms.quads);
    problem own = problem_numbered(&plan.product, rest);
    uint4 words = 0;
    EACH_LANE(lane, QUAD) {
        int4 some = convert_int4(gather_weights(weights, &plan, &own, number, lane, column));
        words |= as_uint4((some - 128 * (types[OPERAND_WEIGHTS] == type_u8)) & 255) << 8 * lane;
    }
    packed[item] = words;
}
