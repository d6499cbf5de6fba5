/* The inputs of a convolution or a linear layer. The names are short, so no header includes this.
 */
#ifndef WEFT_BASE_PRODUCT_INPUTS_H
#define WEFT_BASE_PRODUCT_INPUTS_H

enum { X, WEIGHTS, BIAS, SCALES };

#endif
