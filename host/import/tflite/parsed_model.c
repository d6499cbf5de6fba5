/* The allowance for reading a TensorFlow Lite file: a budget of bytes and loop steps, which keeps a
 * small file from exhausting the host. */
#include "import/tflite/parsed_model.h"

weft_status weft_tflite_spend(weft_tflite_reader *reader, int64_t amount) {
    if (amount > reader->allowance)
        return WEFT_REFUSE("the file is damaged, since it would grow over %d times as it is read",
                           WEFT_TFLITE_MOST_GROWTH);
    reader->allowance -= amount;
    return WEFT_OK;
}
