// The headers' macros, as C++ spells them out.
#include <cstdio>
#include <vector>
#include <weft/weft.h>

int main() {
    std::vector<float> values{1, 3, 7, 0};
    weft_options options = WEFT_DEFAULT_OPTIONS;
    weft_statistics statistics = WEFT_EMPTY_STATISTICS;
    weft_description description{WEFT_F32, WEFT_SHAPE(1, 1, 1, values.size())};
    weft_context *context;
    weft_graph *graph;
    weft_tensor *x, *y;
    if (weft_context_create(&options, &context) ||
        weft_graph_create(context, WEFT_GRAPH_OPTIONS(.precision = WEFT_F16), &graph) ||
        weft_tensor_from_data(context, values.data(), &description, &x) ||
        weft_run(
            "max_pool2d", &x, 1, WEFT_ARGUMENTS(WEFT_NUMBERS("kernel", 1, 2)),
            WEFT_RESULT(.then = "clip", .then_arguments = WEFT_ARGUMENTS(WEFT_NUMBERS("max", 5))),
            &y) ||
        weft_infer("pad", &description, 1,
                   WEFT_ARGUMENTS(WEFT_WORD("mode", "replicate"),
                                  WEFT_NUMBERS("pads", 0, 0, 0, 0, 0, 0, 1, 1)),
                   nullptr, nullptr) ||
        weft_tensor_read(y, values.data(), WEFT_NCHW))
        return std::fprintf(stderr, "%s\n", weft_last_error());
    weft_context_statistics(context, &statistics);
    std::printf("%g %g\n", values[0], values[1]);
    return WEFT_SCALAR.rank + WEFT_NO_LIST.count + (WEFT_TUNING_OPTIONS()->struct_size == 0);
}
