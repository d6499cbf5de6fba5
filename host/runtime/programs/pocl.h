/* Two ways to make PoCL build a program for a processor sooner. Both lean on how PoCL works inside,
 * so they are used only with the major versions that they were tried on: 3, 5, 6 and 7.
 *
 * PoCL parses clang's whole header of built-in functions for every program. Weft switches the
 * header off, and declares only the functions that its kernels call.
 *
 * PoCL generates a kernel's machine code when it is asked for the binary. If it has the program's
 * bitcode, it generates the code again at the first launch, and at some later launches of other
 * sizes. A binary without bitcode, as is meant for a PoCL that has no compiler, runs the code that
 * it holds. Weft hides the bitcode, and runs every program from such a binary. */
#ifndef WEFT_RUNTIME_PROGRAMS_POCL_H
#define WEFT_RUNTIME_PROGRAMS_POCL_H

#include "runtime/devices/device.h"

/* The kernel file of the declarations, and the option that defines the header's include guard. */
#define WEFT_POCL_BUILTINS "common/pocl_builtins"
#define WEFT_POCL_WITHOUT_HEADER "-D_OPENCL_H_"

bool weft_pocl_is_known(const weft_device *device);
/* Whether WEFT_POCL_BUILTINS is meant for a program with these options. */
bool weft_pocl_declarations_suit(const char *options);
/* Edits a binary in place so that PoCL finds no bitcode in it. Returns false, and changes nothing,
 * if the binary is not laid out as expected. */
bool weft_pocl_hide_bitcode(unsigned char *binary, size_t bytes);

#endif
