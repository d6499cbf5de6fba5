# Sourced by dev: what each command that gathers evidence needs. What Debian lacks, and what is
# compiled here, goes in build-tools/.
# shellcheck shell=bash disable=SC2154

tools=$root/build-tools
# The runtime loads Intel's maths libraries, and does not declare them.
intel_runtime=(intel-opencl-rt==2026.2.1 intel-cmplr-lib-rt==2026.2.1 intel-cmplr-lic-rt==2026.2.1
    tbb==2023.2.0 tcmlib==1.6.0)
nvidia_assembler=nvidia-cuda-nvcc-cu12==12.9.86

# Takes the command's arguments, among which is the device.
prepare_devices() {
    local argument
    for argument; do
        case $argument in
        pocl) need_file /etc/OpenCL/vendors/pocl.icd pocl-opencl-icd ;;
        rusticl) need_file /etc/OpenCL/vendors/rusticl.icd mesa-opencl-icd ;;
        oclgrind) need_command oclgrind oclgrind ;;
        intel) install_from_pypi "$tools/intel" "${intel_runtime[@]}" ;;
        esac
    done
}

prepare_compilers() {
    need_command oclgrind oclgrind
    need_command clang-15 clang-15
    # Not libclc-14, which removes mesa-opencl-icd.
    need_file /usr/lib/clc/nvptx64--nvidiacl.bc libclc-15
    command -v ptxas >/dev/null && return
    install_from_pypi "$tools/nvidia" "$nvidia_assembler"
    local folders=("$tools"/nvidia/lib/python*/site-packages/nvidia/cuda_nvcc/bin)
    PATH=${folders[0]}:$PATH
}

prepare_plugin() {
    local source=$root/tests/devices/sectors.cpp
    # Of the LLVM that Debian 12 builds Oclgrind with.
    local headers=/usr/lib/llvm-14/include
    need_command oclgrind oclgrind
    need_command "${CXX:-c++}" build-essential
    need_file /usr/include/oclgrind/Plugin.h liboclgrind-dev
    need_file "$headers/llvm/IR/Instructions.h" llvm-14-dev
    install_missing
    [[ $tools/sectors.so -nt $source ]] && return
    # Oclgrind has no run-time type information for a plugin's to refer to.
    "${CXX:-c++}" -std=c++17 -O2 -DNDEBUG -Wall -Wextra -fno-rtti -shared -fPIC \
        -isystem "$headers" "$source" -loclgrind -o "$tools/sectors.so"
}
