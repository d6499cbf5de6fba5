"""What each GPU's driver says of it. stand_in_gpu.c gives these answers to Weft's planners."""

import struct
from dataclasses import dataclass, field

SUBGROUPS = "cl_khr_subgroups"
KHRONOS = f"cl_khr_fp16 {SUBGROUPS} cl_khr_subgroup_shuffle"
INTEL = f"{KHRONOS} cl_intel_subgroups cl_intel_subgroups_short cl_intel_required_subgroup_size"
IMAGE_SIDE = 16384
IS_GPU = 1 << 2


def text(words: str) -> bytes:
    return words.encode() + b"\0"


def uint(value: int) -> bytes:
    return struct.pack("I", value)


def ulongs(*values: int) -> bytes:
    return struct.pack(f"{len(values)}Q", *values)


@dataclass(frozen=True)
class StandIn:
    name: str
    vendor: str
    compute_units: int
    local_kib: int
    cache_kib: int
    largest_group: int
    extensions: str
    subgroup_sizes: tuple[int, ...]
    own_answers: dict[int, bytes] = field(default_factory=dict)

    def answers(self) -> dict[int, bytes]:
        """By the query's number. The comments have its name in OpenCL, after CL_DEVICE_."""
        subgroups = self.largest_group // min(self.subgroup_sizes)
        return {
            0x1000: ulongs(IS_GPU),  # TYPE
            0x1002: uint(self.compute_units),  # MAX_COMPUTE_UNITS
            0x1004: ulongs(self.largest_group),  # MAX_WORK_GROUP_SIZE
            0x1011: ulongs(IMAGE_SIDE),  # IMAGE2D_MAX_WIDTH
            0x1012: ulongs(IMAGE_SIDE),  # IMAGE2D_MAX_HEIGHT
            0x101E: ulongs(self.cache_kib << 10),  # GLOBAL_MEM_CACHE_SIZE
            0x1023: ulongs(self.local_kib << 10),  # LOCAL_MEM_SIZE
            0x102B: text(self.name),  # NAME
            0x102C: text(self.vendor),  # VENDOR
            0x102F: text("OpenCL 3.0 stand-in"),  # VERSION
            0x1030: text(f"cl_khr_byte_addressable_store {self.extensions}"),  # EXTENSIONS
            0x103A: uint(1),  # NATIVE_VECTOR_WIDTH_FLOAT
            0x105C: uint(subgroups if SUBGROUPS in self.extensions else 0),  # MAX_NUM_SUB_GROUPS
            0x4108: ulongs(*self.subgroup_sizes),  # SUB_GROUP_SIZES_INTEL
            **self.own_answers,
        }

    def environment(self) -> dict[str, str]:
        return {f"STAND_IN_{query:X}": answer.hex() for query, answer in self.answers().items()}


# The phones' own drivers also have cl_qcom_ and cl_arm_ extensions, and Qualcomm's has subgroups.
# Those are left out, because Mesa could not compile a kernel that used them.
ADRENO_740 = StandIn("Adreno(TM) 740", "QUALCOMM", 6, 32, 1024, 1024, "cl_khr_fp16", (64, 128))
MALI_G610 = StandIn("Mali-G610", "ARM", 4, 32, 1024, 1024, KHRONOS, (16,))
# AMD's driver counts its compute units in pairs.
RX_7900_XTX = StandIn("gfx1100", "Advanced Micro Devices, Inc.", 48, 64, 32, 256, KHRONOS, (32,))
RX_6900_XT = StandIn(
    "gfx1030", "Advanced Micro Devices, Inc.", 40, 64, 16, 256, f"cl_khr_fp16 {SUBGROUPS}", (32,)
)
ARC_A770 = StandIn(
    "Intel(R) Arc(TM) A770 Graphics",
    "Intel(R) Corporation",
    512,
    64,
    16384,
    1024,
    f"{INTEL} cl_intel_subgroup_matrix_multiply_accumulate",
    (8, 16, 32),
)
IRIS_XE = StandIn(
    "Intel(R) Iris(R) Xe Graphics", "Intel(R) Corporation", 96, 64, 1024, 512, INTEL, (8, 16, 32)
)
# NVIDIA's driver has neither half arithmetic nor subgroups.
H100 = StandIn(
    "NVIDIA H100",
    "NVIDIA Corporation",
    132,
    48,
    4224,
    1024,
    "cl_nv_device_attribute_query cl_nv_compiler_options cl_nv_pragma_unroll",
    (32,),
    # COMPUTE_CAPABILITY_MAJOR_NV, COMPUTE_CAPABILITY_MINOR_NV and WARP_SIZE_NV
    {0x4000: uint(9), 0x4001: uint(0), 0x4003: uint(32)},
)
