/* Contexts and tensors on a real device, for tests. Each function fails the test if it meets an
 * error. */
#ifndef WEFT_TESTS_SUPPORT_DEVICE_H
#define WEFT_TESTS_SUPPORT_DEVICE_H

#include "support/cases.h"

/* Options for a strict context with no tunings. There is no disk cache either, so that a test
 * can count compilations. */
weft_options test_options(void);
weft_context *open_context(weft_options options);
weft_context *open_with_profile(const char *profile);
/* A context whose device has an emulated matrix engine (tests/emulation), and its maker's profile.
 * `engine` is the compiler options that select it. */
weft_context *open_with_engine(weft_options options, const char *engine);
weft_statistics statistics_of(weft_context *context);
/* An `on_note` that adds each note, as a line, to the weft_text in `user_data`. */
void keep_note(const char *note, void *user_data);

/* One context for a whole group of tests, so that they share its programs. */
extern weft_context *shared_context;
int open_shared_context(void **state);
int open_shared_cpu_context(void **state); /* with the `cpu` profile, whatever the device */
int open_shared_gpu_context(void **state); /* the same with `nvidia` */
int close_shared_context(void **state);

/* A tensor of `numbers`, as spell_array() reads them. Its padding lanes are poison. */
weft_tensor *tensor_of(weft_context *context, weft_type type, weft_shape shape, weft_layout layout,
                       const char *numbers);
/* An f32 tensor that holds 0, 1, 2... */
weft_tensor *ramp(weft_context *context, weft_shape shape, weft_layout layout);

/* The tensor's elements in row-major order, for the caller to free. */
weft_array read_array(weft_tensor *tensor);

#define assert_holds(tensor, numbers) check_holds(tensor, numbers, __FILE__, __LINE__)
void check_holds(weft_tensor *tensor, const char *numbers, const char *file, int line);

#define assert_layout(tensor, expected)                                                            \
    assert_int_equal(weft_tensor_describe(tensor).layout, expected)

#define RELEASE(...)                                                                               \
    release_tensors((weft_tensor *[]){__VA_ARGS__}, WEFT_COUNT_OF_(weft_tensor *, __VA_ARGS__))
void release_tensors(weft_tensor *const *tensors, int count);

/* Runs a filled case amid poison, and compares it with the reference. Prints the case if it
 * fails. */
bool passes_check(weft_context *context, const weft_case *test_case, const char *variant);
/* passes_check() for a case's text, on random data. */
bool line_passes(weft_context *context, const char *line, const char *variant);
/* The device memory that the case needs beyond its operands, as a share of their size. */
double scratch_share(weft_context *context, const char *line, const char *variant);

#endif
