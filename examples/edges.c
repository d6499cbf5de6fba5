/* Sobel's edge detector, as a graph that is built by hand. It is recorded once, with the ordinary
 * op calls, and then runs on pictures of any size. */
#include "check.h"

static weft_graph *record_sobel(weft_context *context) {
    static const float filters[2][3][3] = {{{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}},
                                           {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}}};
    weft_graph *graph;
    weft_tensor *weights, *x, *slopes, *squares, *y;
    weft_description description = {WEFT_F32, WEFT_SHAPE(2, 1, 3, 3)};
    check(weft_tensor_from_data(context, filters, &description, &weights));
    check(weft_graph_create(context, NULL, &graph));
    check(weft_graph_input(graph, WEFT_F32, WEFT_SHAPE(1, 1, 8, 8), &x));
    check(
        weft_conv2d(x, weights, NULL, WEFT_NO_LIST, WEFT_NO_LIST, WEFT_NO_LIST, 1, NULL, &slopes));
    check(weft_mul(slopes, slopes, NULL, &squares));
    check(weft_sum(squares, WEFT_LIST(1), true, WEFT_RESULT(.then = "sqrt"), &y));
    check(weft_graph_output(graph, y));

    weft_tensor *handles[] = {weights, x, slopes, squares, y, NULL};
    for (weft_tensor **handle = handles; *handle; handle++)
        weft_tensor_release(*handle);
    return graph;
}

/* Runs the graph on three rows that turn from black to white half way along, and prints the
 * edges. */
static void show_edges(weft_context *context, weft_graph *graph, int width) {
    enum { HEIGHT = 3, WIDEST = 16 };
    float pixels[HEIGHT * WIDEST];
    for (int at = 0; at < HEIGHT * width; at++)
        pixels[at] = at % width < width / 2 ? 0 : 1;
    weft_tensor *picture, *edges = NULL;
    weft_description description = {WEFT_F32, WEFT_SHAPE(1, 1, HEIGHT, width)};
    check(weft_tensor_from_data(context, pixels, &description, &picture));
    check(weft_graph_run(graph, &picture, 1, &edges, 1));
    check(weft_tensor_read(edges, pixels, WEFT_NCHW));
    for (int x = 0; x < weft_tensor_describe(edges).shape.size[3]; x++)
        printf("%s%.0f", x ? " " : "", pixels[x]);
    printf("\n");
    weft_tensor_release(picture);
    weft_tensor_release(edges);
}

int main(void) {
    weft_context *context;
    check(weft_context_create(NULL, &context));
    weft_graph *graph = record_sobel(context);
    show_edges(context, graph, 6); /* 0 4 4 0 */
    show_edges(context, graph, 8); /* 0 0 4 4 0 0 */
    weft_graph_release(graph);
    weft_context_release(context);
}
