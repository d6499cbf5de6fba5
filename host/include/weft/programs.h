/* Compiled programs as bytes, which an app can ship or keep so that it need not compile. They hold
 * machine code that the driver runs unchecked, so import only what you would trust as a library. */
#ifndef WEFT_PROGRAMS_H
#define WEFT_PROGRAMS_H

#include <weft/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the programs that this context has built or imported, with the verdicts of its tests of the
 * device's features. The caller frees `*data` with weft_programs_free(). It fails with
 * WEFT_UNSUPPORTED if the driver gives no binaries. */
weft_status weft_programs_export(weft_context *context, void **data, size_t *bytes);
/* NULL is ignored. */
void weft_programs_free(void *data);
/* Imports one export, or several joined together, from any devices. The context copies the entries
 * that were made by this device, driver and version of Weft's kernels, and saves them in its cache
 * folder if it has one. `used` gets their number, and `passed_over` that of the others; either may
 * be NULL. Data that is damaged or cut short, or of a later format (WEFT_UNSUPPORTED), fails the
 * call before any entry is taken. */
weft_status weft_programs_import(weft_context *context, const void *data, size_t bytes, int *used,
                                 int *passed_over);

#ifdef __cplusplus
}
#endif

#endif
