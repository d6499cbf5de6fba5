/* The positions of the inputs of a convolution or a linear layer. These names have no prefix, so
 * only .c files include this header. */
#ifndef WEFT_BASE_PRODUCT_INPUTS_H
#define WEFT_BASE_PRODUCT_INPUTS_H

/* A dynamic product's fifth input is the range of x, and another quantized one's is a table. */
enum { X, WEIGHTS, BIAS, SCALES, RANGE, TABLE = RANGE };

#endif
