/* Which profile a device gets, from the strings that real drivers give. */
#include "base/integers.h"
#include "runtime/devices/profile.h"
#include "support/testing.h"

enum { GPU = CL_DEVICE_TYPE_GPU, CPU = CL_DEVICE_TYPE_CPU };

static const struct {
    const char *profile;
    cl_device_type type;
    char *name, *vendor, *version;
} devices[] = {
    {"nvidia", GPU, "NVIDIA GeForce RTX 4090", "NVIDIA Corporation", "OpenCL 3.0 CUDA"},
    {"nvidia", GPU, "Tesla T4", "NVIDIA Corporation", "OpenCL 3.0 CUDA"},
    {"nvidia", GPU, "Quadro P2000", "NVIDIA Corporation", "OpenCL 1.2 CUDA"},
    {"amd", GPU, "gfx1030", "Advanced Micro Devices, Inc.", "OpenCL 2.0 "},
    {"amd", GPU, "Ellesmere", "Advanced Micro Devices, Inc.", "OpenCL 2.0 AMD-APP (3240.6)"},
    {"amd", GPU, "AMD Radeon Pro 5500M Compute Engine", "AMD", "OpenCL 1.2 "},
    {"amd", GPU, "AMD Radeon RX 6600 (radeonsi, navi23, LLVM 15.0.6, DRM 3.49)", "AMD",
     "OpenCL 3.0 "},
    {"intel", GPU, "Intel(R) Arc(TM) A770 Graphics", "Intel(R) Corporation", "OpenCL 3.0 NEO "},
    {"intel", GPU, "Mesa Intel(R) UHD Graphics 620 (KBL GT2)", "Intel", "OpenCL 3.0 "},
    {"intel", GPU, "Iris Pro", "Intel", "OpenCL 1.2 "},
    {"adreno", GPU, "QUALCOMM Adreno(TM)", "QUALCOMM", "OpenCL 2.0 Adreno(TM) 640"},
    {"adreno", GPU, "QUALCOMM Adreno(TM) 750", "QUALCOMM", "OpenCL 3.0 Adreno(TM) 750"},
    {"adreno", GPU, "FD690", "freedreno", "OpenCL 3.0 "},
    {"mali", GPU, "Mali-G78 r1p1", "ARM", "OpenCL 3.0 v1.r38p1-01eac0"},
    {"mali", GPU, "Mali-G715-Immortalis MC11 r1p2", "ARM", "OpenCL 3.0 v1.r38p1-01eac0"},
    {"mali", GPU, "Mali-T628", "ARM", "OpenCL 1.2 v1.r12p0-04rel0"},
    {"mali", GPU, "Samsung Xclipse 920", "Samsung Electronics Co., Ltd.", "OpenCL 3.0 "},
    {"mali", GPU, "Xclipse 940", "Advanced Micro Devices, Inc.", "OpenCL 3.0 AMD-APP"},
    {"mali", GPU, "Maleoon 910", "HUAWEI", "OpenCL 3.0 "},
    {"powervr", GPU, "PowerVR GE8320", "Imagination Technologies", "OpenCL 1.2 "},
    {"powervr", GPU, "PowerVR B-Series BXE-4-32", "Imagination Technologies", "OpenCL 3.0 "},
    {"tiny", GPU, "VideoCore IV GPU", "Broadcom", "OpenCL 1.2 VC4CL 0.4.9999"},
    {"tiny", GPU, "Vivante OpenCL Device GC7000L.6214.0000", "Vivante Corporation", "OpenCL 1.2 "},
    {"generic", GPU, "Apple M2", "Apple", "OpenCL 1.2 "},
    /* Processors have their makers' names too. */
    {"cpu", CPU, "pthread-haswell-AMD EPYC", "AuthenticAMD", "OpenCL 1.2 PoCL HSTR: pthread"},
    {"cpu", CPU | CL_DEVICE_TYPE_DEFAULT, "Intel(R) Core(TM) i7-8700 CPU @ 3.20GHz",
     "Intel(R) Corporation", "OpenCL 3.0 (Build 0)"},
    {"generic", CPU, "llvmpipe (LLVM 15.0.6, 256 bits)", "Mesa/X.org", "OpenCL 3.0 "},
    {"generic", CL_DEVICE_TYPE_ACCELERATOR, "Intel(R) FPGA Emulation Device",
     "Intel(R) Corporation", "OpenCL 1.2 "},
    {"generic", CPU | GPU | CL_DEVICE_TYPE_ACCELERATOR, "Oclgrind Simulator",
     "University of Bristol", "OpenCL 1.2 (Oclgrind 21.10)"},
};

TEST(real_devices_get_their_makers_profiles) {
    for (int index = 0; index < WEFT_LENGTH(devices); index++) {
        weft_device device = {.type = devices[index].type,
                              .name = devices[index].name,
                              .vendor = devices[index].vendor,
                              .version = devices[index].version,
                              .largest_group = 256};
        assert_string_equal(weft_profile_detect(&device)->name, devices[index].profile);
        /* A desktop's GPU may share the host's memory too. */
        device.is_mobile = true;
        assert_string_equal(weft_profile_detect(&device)->name, devices[index].profile);
    }
}

TEST(an_unknown_gpu_is_told_by_its_traits) {
    weft_device gpu = {
        .type = GPU, .name = "G1", .vendor = "", .version = "", .largest_group = 256};
    assert_string_equal(weft_profile_detect(&gpu)->name, "generic");
    gpu.is_mobile = true;
    assert_string_equal(weft_profile_detect(&gpu)->name, "mali");
    gpu.largest_group = 32;
    assert_string_equal(weft_profile_detect(&gpu)->name, "tiny");
}

TEST(a_profile_only_takes_away_from_a_device) {
    const weft_profile *tiny, *nvidia;
    assert_ok(weft_profile_find("tiny", &tiny));
    assert_ok(weft_profile_find("NVIDIA", &nvidia));
    weft_device device = {
        .largest_group = 12, .local_bytes = 32768, .image_side = 8192, .has_halves = true};
    weft_profile_limit(nvidia, &device);
    assert_true(device.largest_group == 12 && device.local_bytes == 32768 &&
                device.image_side == 8192 && device.has_halves);
    weft_profile_limit(tiny, &device);
    assert_true(device.largest_group == 12 && device.local_bytes == 1024 &&
                device.image_side == 2048 && !device.has_halves);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_devices_get_their_makers_profiles),
        cmocka_unit_test(an_unknown_gpu_is_told_by_its_traits),
        cmocka_unit_test(a_profile_only_takes_away_from_a_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
