/* Worked examples of the Fourier transforms, with the results of numpy.fft. */
#include "support/examples.h"

const example fourier_examples[] = {
    {"dft 7x1 onesided=1",
     {"1 4 -2 3 0 5 -1"},
     "4x2:f32",
     "10 0 -0.5 1.61368676 -0.5 -5.56633129 -0.5 -10.5670228",
     ROUNDED},
    {"dft 7x1 length=5",
     {"1 4 -2 3 0 5 -1"},
     "5x2:f32",
     "6 0 1.42705098 -0.865299804 -1.92705098 -7.10642359 -1.92705098 7.10642359 1.42705098 "
     "0.865299804",
     ROUNDED},
    {"dft 3x2x2 axis=0 length=4 inverse=1",
     {"1 2 3 0 0 -1 2 2 4 0 -3 1"},
     "4x2x2:f32",
     "1.25 0.25 0.5 0.75 -0.5 0.5 1 0.25 1.25 0.75 -0.5 -0.25 -1 0.5 2 -0.75",
     ROUNDED},
    {"dft 3x2 inverse=1 onesided=1", {"3 9 1 -2 2 1"}, "4x1:f32", "1.75 1.25 0.75 -0.75", ROUNDED},
    {"dft 3x2 length=5 inverse=1 onesided=1",
     {"3 9 1 -2 2 1"},
     "5x1:f32",
     "1.8 0.602124314 1.37425761 -0.327044011 -0.44933791",
     ROUNDED},
    {"stft 7x1 4 step=2",
     {"1 4 -2 3 0 5 -1", "0.5 1 1 0.25"},
     "2x3x2:f32",
     "3.25 0 2.5 -3.25 -6.25 0 3.25 0 -1 -1.75 -5.25 0",
     ROUNDED},
    {NULL},
};
