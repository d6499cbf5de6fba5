#include "support/seeds.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text/text.h"
#include "runtime/hash_table.h"
#include "support/testing.h"

void keep_seed(const char *target, const void *data, size_t bytes) {
    const char *folder = getenv("WEFT_SEEDS");
    if (!folder)
        return;
    weft_text path = {0};
    weft_text_add(&path, "%s/%s/%016" PRIx64, folder, target, weft_digest_of(data, bytes).low);
    FILE *file = fopen(path.text, "wb");
    if (!file)
        FAIL("%s can't be written", path.text);
    fwrite(data, 1, bytes, file);
    assert_int_equal(fclose(file), 0);
}
