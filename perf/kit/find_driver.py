"""Finds an OpenCL device, also where no .icd file names its driver, as is usual in a container."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from findings import WEFT, Findings, Record

# The drivers of NVIDIA, AMD, Intel and Mesa, and then PoCL, which runs on the processor.
DRIVERS = (
    "libnvidia-opencl.so.1",
    "libamdocl64.so",
    "libigdrcl.so",
    "libRusticlOpenCL.so.1",
    "libpocl.so.2",
)
# Where drivers are installed that the dynamic linker may not know of.
FOLDERS = (
    "usr/local/nvidia/lib*",
    "usr/lib/wsl/lib",
    "opt/rocm*/lib",
    "opt/rocm*/opencl/lib",
    "opt/amdgpu-pro/lib/x86_64-linux-gnu",
    "usr/lib*/intel-opencl",
    "usr/lib/x86_64-linux-gnu/intel-opencl",
    "usr/lib/x86_64-linux-gnu/nvidia/current",
)
NO_DEVICE = 3


def devices_under(settings: dict[str, str]) -> list[Record]:
    """A process of its own asks, since a driver without its hardware may crash or hang."""
    environment = {**os.environ, **settings}
    environment.pop("WEFT_DEVICE", None)
    try:
        done = subprocess.run(
            [WEFT, "devices", "--json"], env=environment, capture_output=True, timeout=30
        )
    except subprocess.TimeoutExpired:
        return []
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{")]


def settings_for(driver: str, scratch: Path) -> dict[str, str]:
    """The variables that make OpenCL's loader open that driver alone."""
    vendors = scratch / "vendors" / driver
    vendors.mkdir(parents=True)
    (vendors / "driver.icd").write_text(f"{driver}\n")
    # The driver opens its compiler by name, so the whole folder must be on the linker's path.
    found = [str(path.parent) for name in FOLDERS for path in Path("/").glob(f"{name}/{driver}")]
    path = ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), *found]))
    # Mesa's driver shows only the GPUs that it is told to.
    mesa = os.environ.get("RUSTICL_ENABLE", "radeonsi,iris,nouveau")
    return {"OCL_ICD_VENDORS": str(vendors), "LD_LIBRARY_PATH": path, "RUSTICL_ENABLE": mesa}


def choose_settings(scratch: Path) -> dict[str, str]:
    """The first that give a GPU, or else the first that give any device."""
    any_device = None
    for settings in [{}, *(settings_for(driver, scratch) for driver in DRIVERS)]:
        devices = devices_under(settings)
        if any(device["kind"] == "gpu" for device in devices):
            return settings
        if devices and any_device is None:
            any_device = settings
    return any_device or {}


def find_device(findings: Findings, scratch: Path) -> Record:
    """Sets this process's environment so that weft finds the device that it returns."""
    settings = choose_settings(scratch)
    os.environ.update(settings)
    if settings:
        findings.say(f"The driver {Path(settings['OCL_ICD_VENDORS']).name} was found by its name")
    devices = findings.weft("devices", ["devices"], time.monotonic() + 60).records
    device = next((device for device in devices if device["chosen"]), None)
    if not device:
        findings.say(f"There is no device to use. These were tried too: {', '.join(DRIVERS)}")
        sys.exit(NO_DEVICE)
    findings.say(
        f"{device['name']}, a {device['kind']} with {device['compute_units']} compute units, "
        f"driver {device['driver']}, profile {device['profile']}"
    )
    return device
