/* Makes random nets as scripts (script.h), rich in the patterns that the passes and the memory plan
 * look for. */
#ifndef WEFT_TESTS_GRAPH_RANDOM_SCRIPTS_H
#define WEFT_TESTS_GRAPH_RANDOM_SCRIPTS_H

#include "base/random.h"
#include "base/text/text.h"

weft_text random_script(weft_random *random);

#endif
