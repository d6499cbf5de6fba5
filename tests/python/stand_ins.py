"""Small ONNX models."""

import onnx.parser


def from_text(graph):
    heading = '<ir_version: 8, opset_import: ["" : 17]>\n'
    return onnx.parser.parse_model(heading + graph).SerializeToString()


def sum_and_difference():
    return from_text("""
        both (float[batch, 3] a, float[3] b) => (float[batch, 3] sum, float[batch, 3] difference) {
            sum = Add(a, b)
            difference = Sub(a, b)
        }""")


def picture_filter():
    return from_text("""
        filter (float[batch, 3, height, width] image) => (float[batch, 3, height, width] y) {
            y = Sigmoid(image)
        }""")
