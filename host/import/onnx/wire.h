/* Unpacks an ONNX file without its tensors' elements, which protobuf-c would copy. */
#ifndef WEFT_IMPORT_ONNX_WIRE_H
#define WEFT_IMPORT_ONNX_WIRE_H

#include <onnx.pb-c.h>

#include "import/model_file.h"

/* How deep branches and functions may nest. */
enum { WEFT_ONNX_MOST_DEPTH = 64 };

static inline weft_status weft_onnx_check_depth(int depth) {
    if (depth <= WEFT_ONNX_MOST_DEPTH)
        return WEFT_OK;
    return WEFT_REFUSE("branches and functions nest more than %d deep", WEFT_ONNX_MOST_DEPTH);
}

static inline weft_status weft_onnx_refuse_damage(void) {
    return WEFT_REFUSE("it is damaged or cut short, or is not an ONNX model");
}

/* Unpacks the whole file as a message of that kind. In place of its elements, each tensor gets
 * their span in the file, as onnx.proto describes. */
weft_status weft_onnx_unpack(weft_model_file *file, const ProtobufCMessageDescriptor *kind,
                             ProtobufCAllocator *allocator, ProtobufCMessage **message);

/* Decodes the varints of a packed list that lies in the file, and writes the low `width` bytes of
 * each to `elements` for as long as there is room. `count` is how many the list has. */
weft_status weft_onnx_read_varints(weft_model_file *file, const WeftOnnx__Span *span, size_t width,
                                   size_t room, void *elements, uint64_t *count);

#endif
