/* How planners treat a size that may differ from run to run, which is called open. */
#ifndef WEFT_OPS_CORE_OPEN_SIZES_H
#define WEFT_OPS_CORE_OPEN_SIZES_H

/* What an open size counts as, where a choice must be the same for all its values. */
enum { WEFT_TYPICAL_SIZE = 128 };

#endif
