/* ONNX files for the command to be tried on. They have no attributes. */
#ifndef WEFT_TESTS_CLI_TINY_MODEL_H
#define WEFT_TESTS_CLI_TINY_MODEL_H

/* The statements are parted by semicolons, and each is one of:
 *
 *     input NAME TYPE SIZE...      a size is a number or a name
 *     output NAME TYPE SIZE...
 *     constant NAME TYPE VALUE     a scalar in f32 or i64: a number, or its file of external data
 *     OP OUTPUT INPUT...           the node is named after its output
 */
void write_model(const char *path, const char *statements);

#endif
