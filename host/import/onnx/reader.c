#include "import/format.h"

static bool recognises(const weft_model_file *file) {
    return file->bytes == 0;
}

const weft_model_format weft_onnx_format = {recognises};
