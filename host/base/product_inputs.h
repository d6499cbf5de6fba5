/* The positions of the inputs of a convolution or a linear layer. These names have no prefix, so
 * only .c files include this header. */
#ifndef WEFT_BASE_PRODUCT_INPUTS_H
#define WEFT_BASE_PRODUCT_INPUTS_H

enum { X, WEIGHTS, BIAS, SCALES };

#endif
