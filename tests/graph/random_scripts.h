/* Random nets, rich in what the passes and the planner look for. */
#ifndef WEFT_TESTS_GRAPH_RANDOM_SCRIPTS_H
#define WEFT_TESTS_GRAPH_RANDOM_SCRIPTS_H

#include "base/random.h"
#include "base/text/text.h"

weft_text random_script(weft_random *random);

#endif
