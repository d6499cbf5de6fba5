#include "random_scripts.h"

#include <stdio.h>

#include "base/integers.h"
#include "base/type.h"
#include "script.h"

/* A phrase is a few statements, of which a random script strings several together. A phrase is cut
 * short at a statement that is refused. Its variables are:
 *   $a           the value that the phrase starts from
 *   $x           the previous statement's result, or $a in the first
 *   $y           any float value of $x's shape
 *   $N $C $H $W  the sizes of $a
 *   $h $q        a half and a quarter of $C
 *   $K           a random number of channels */
static const char *const phrases[] = {
    "conv2d $x $Kx$Cx1x1 $K",
    "conv2d $x $Kx$Cx3x3 padding=1; batch_norm $x $K $K $K $K; relu $x",
    "conv2d $x $Cx$Cx3x3 $C padding=1; add $x $y; clip $x min=-1 max=6",
    "conv2d $x $Cx1x3x3 $C padding=1 groups=$C; hardswish $x",
    "pad $x pads=0,0,0,0,0,1,1,2; conv2d $x $Kx$Cx3x3 stride=2",
    "conv_transpose2d $x $Cx$Kx2x2 stride=2; mul $x $Kx1x1",
    "conv2d $x 12x$Cx3x3 12 padding=1; pixel_shuffle $x factor=2; tanh $x",
    "conv2d $x 8x$Cx1x1; depth_to_space $x block=2 mode=dcr",
    ("mean $x axes=2,3 keepdims=1; conv2d $x $Kx$Cx1x1 $K; relu $x; conv2d $x $Cx$Kx1x1 $C;"
     "hardsigmoid $x; mul $x $a"),
    "sigmoid $x; mul $a $x",
    "add $x scalar:value=3; clip $x min=0 max=6; mul $x $a; div $x scalar:value=6",
    "add $x $y",
    "mul $y $x; sub scalar:value=1 $x; maximum $x $y",
    "leaky_relu $x slope=0.2; prelu $x $C; tanh $x then=neg",
    "batch_norm $x $C $C",
    "less $x $y; where $x $a $y",
    "max_pool2d $x kernel=2 stride=1; abs $x",
    "avg_pool2d $x kernel=3 stride=1 padding=1",
    "resize $x size=6,8 mode=bilinear",
    "concat $x $y axis=1",
    "concat $y $x $a axis=2; relu $x",
    "relu $x; concat $x $y axis=1; channel_shuffle $x groups=2",
    "slice $x starts=0,$h stops=$N,$C",
    "slice $x starts=0,0 stops=$N,$h; conv2d $x $hx$hx1x1",
    "slice $x starts=0,0,1,0 stops=$N,$C,$H,$W steps=1,1,1,2",
    "reshape $x shape=$N,2,$h,$H,$W; permute $x axes=0,2,1,3,4; reshape $x shape=$N,$C,$H,$W",
    ("reshape $x shape=$N,$q,2,2,$H,$W; permute $x axes=0,1,4,2,5,3; flatten $x start=2 end=3;"
     "flatten $x start=3"),
    ("permute $x axes=0,2,3,1; layer_norm $x axis=-1; matmul $x $Cx$K; add $x $K; gelu $x;"
     "permute $x axes=0,3,1,2"),
    "permute $x axes=0,2,3,1; reshape $x shape=$N,-1,$C; sigmoid $x",
    "permute $x axes=0,1,3,2",
    "flatten $x start=2; softmax $x axis=1; reshape $x shape=$N,$C,$H,$W",
    "mean $x axes=2,3; linear $x $Kx$C $K",
    "identity $x",
    "convert $x to=f16; add $x $y",
    "quantize $x to=i8:scale=0.05:zero=3; max_pool2d $x kernel=1; dequantize $x",
    ("quantize $x to=u8:scale=0.05:zero=99; pad $x pads=0,0,0,0,1,1,0,2;"
     "conv2d $x $Kx$Cx2x2:i8:scale=0.0005 $K:i32 $K then=relu; relabel $x; relabel $x "
     "to=u8:scale=0.1; dequantize $x"),
    ("space_to_batch_nd $x block=2,1 axis=2 paddings=$H,2,0,0; conv2d $x $Kx$Cx2x1; relu $x; "
     "batch_to_space_nd $x block=2,1 axis=2"),
    "exp $Cx1x1; expand $x shape=$N,$C,$H,$W; mul $a $x",
};

/* The script is recorded into a net while its text is written, to learn each result's shape. */
typedef struct {
    weft_random *random;
    script script;
    weft_text text;
} script_writer;

static int between(script_writer *writer, int lowest, int highest) {
    return (int)weft_random_between(writer->random, lowest, highest);
}

static bool add_statement(script_writer *writer, const char *statement) {
    weft_text line = {0};
    weft_text_add(&line, "v%d = %s", writer->script.count, statement);
    if (script_add_statement(&writer->script, line.text) != WEFT_OK)
        return false;
    weft_text_add(&writer->text, "%s; ", line.text);
    return true;
}

static const weft_description *tensor_of(const script_writer *writer, int value) {
    return &writer->script.values[value]->description;
}

/* A random value of x's shape: a float one, or x itself. */
static int any_like(script_writer *writer, int x) {
    for (;;) {
        int y = between(writer, 0, writer->script.count - 1);
        if (y == x ||
            (weft_shape_equal(&tensor_of(writer, x)->shape, &tensor_of(writer, y)->shape) &&
             weft_type_of(tensor_of(writer, y)->type)->is_float))
            return y;
    }
}

static int size_named(char letter, const weft_shape *shape, int channels) {
    const char *axes = "NCHW";
    if (letter == 'K')
        return channels;
    if (letter == 'h' || letter == 'q')
        return (int)shape->size[1] / (letter == 'h' ? 2 : 4);
    return (int)shape->size[strchr(axes, letter) - axes];
}

static void add_phrase(script_writer *writer, const char *phrase, int first) {
    static const int channel_counts[] = {3, 4, 8, 8, 10, 16};
    int channels = channel_counts[between(writer, 0, WEFT_LENGTH(channel_counts) - 1)];
    const char *at = phrase;
    for (int x = first; *at; x = writer->script.count - 1, at += *at == ';') {
        weft_text line = {0};
        for (; *at && *at != ';'; at++) {
            if (*at != '$')
                weft_text_add(&line, "%c", *at);
            else if (strchr("xay", *++at))
                weft_text_add(&line, "v%d",
                              *at == 'x'   ? x
                              : *at == 'a' ? first
                                           : any_like(writer, x));
            else
                weft_text_add(&line, "%d",
                              size_named(*at, &tensor_of(writer, first)->shape, channels));
        }
        if (!add_statement(writer, line.text))
            return;
    }
}

/* Picks an N,C,H,W value to go on from. It is mostly the latest, so that the net is deep, and at
 * times an earlier one, so that the net forks. */
static int recent_image(script_writer *writer) {
    const int64_t most_elements = 8192;
    for (int value = writer->script.count - 1; value > 0; value--) {
        const weft_description *tensor = tensor_of(writer, value);
        int64_t count = weft_shape_count(&tensor->shape);
        if (tensor->shape.rank == 4 && count > 0 && count <= most_elements &&
            weft_type_of(tensor->type)->is_float && !weft_random_one_in(writer->random, 6))
            return value;
    }
    return 0;
}

weft_text random_script(weft_random *random) {
    script_writer writer = {random};
    assert_ok(weft_net_create(&writer.script.net));
    weft_text input = {0};
    weft_text_add(&input, "input %d", between(&writer, 1, 2));
    weft_text_add(&input, "x%d", 2 * between(&writer, 1, 8));
    for (int side = 0; side < 2; side++)
        weft_text_add(&input, "x%d", between(&writer, 2, 12));
    for (int count = between(&writer, 1, 2); count > 0; count--)
        assert_true(add_statement(&writer, input.text));
    for (int count = between(&writer, 2, 7); count > 0; count--) {
        const char *phrase = phrases[between(&writer, 0, WEFT_LENGTH(phrases) - 1)];
        add_phrase(&writer, phrase, recent_image(&writer));
    }
    weft_text_add(&writer.text, "output v%d", writer.script.count - 1);
    for (int value = 0; value < writer.script.count; value++) {
        bool is_unread =
            value < writer.script.count - 1 && writer.script.values[value]->readers == 0;
        if (weft_random_one_in(random, is_unread ? 2 : 25))
            weft_text_add(&writer.text, " v%d", value);
    }
    weft_net_release(writer.script.net);
    return writer.text;
}
