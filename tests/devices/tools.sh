# Sourced by dev: what each command that gathers evidence needs. What Debian lacks, and what is
# compiled here, goes in build-tools/.
# shellcheck shell=bash disable=SC2154

tools=$root/build-tools
# The runtime loads Intel's maths libraries, and does not declare them.
intel_runtime=(intel-opencl-rt==2026.2.1 intel-cmplr-lib-rt==2026.2.1 intel-cmplr-lic-rt==2026.2.1
    tbb==2023.2.0 tcmlib==1.6.0)
nvidia_tools=(nvidia-cuda-nvcc-cu12==12.9.86 nvidia-cuda-nvdisasm==13.5.37)

# unpack_mesa ARCHITECTURE: Mesa 26, which Debian 13 has among its backports.
unpack_mesa() {
    unpack_from_debian "$tools/mesa-$1" "$1" trixie,trixie-backports \
        mesa-{opencl-icd,drm-shim}/trixie-backports
}

# Takes the command's arguments, among which is the device.
prepare_devices() {
    local argument
    for argument; do
        case $argument in
        pocl) need_file /etc/OpenCL/vendors/pocl.icd pocl-opencl-icd ;;
        rusticl) need_file /etc/OpenCL/vendors/rusticl.icd mesa-opencl-icd ;;
        llvmpipe) unpack_mesa amd64 ;;
        pocl7) install_from_conda_forge "$tools/pocl7" pocl-cpu=7.1 ;;
        oclgrind) need_command oclgrind oclgrind ;;
        intel) install_from_pypi "$tools/intel" "${intel_runtime[@]}" ;;
        esac
    done
}

# build_helper OUTPUT SOURCE COMPILER [FLAG]...
build_helper() {
    local source=$root/tests/devices/$2
    install_missing
    [[ $tools/$1 -nt $source ]] ||
        "$3" -O2 -Wall -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 "$source" "${@:4}" -o "$tools/$1"
}

prepare_stand_in() {
    need_command "${CC:-cc}" build-essential
    need_command pkg-config pkg-config
    need_library OpenCL ocl-icd-opencl-dev
    need_file /etc/OpenCL/vendors/pocl.icd pocl-opencl-icd
    build_helper stand_in_gpu.so stand_in_gpu.c "${CC:-cc}" -shared -fPIC
}

need_clang() {
    need_command clang-15 clang-15
    # Not libclc-14, which removes mesa-opencl-icd.
    need_file /usr/lib/clc/nvptx64--nvidiacl.bc libclc-15
}

prepare_target() {
    case $1 in
    adreno740 | navi31)
        unpack_mesa amd64
        build_helper build_one-amd64 build_one.c "${CC:-cc}" -lOpenCL
        ;;
    dg2 | tgllp) unpack_from_debian "$tools/ocloc" amd64 bookworm intel-opencl-icd ;;
    gfx1030) need_clang ;;
    sm_90)
        need_clang
        install_from_pypi "$tools/nvidia" "${nvidia_tools[@]}"
        PATH=$(printf '%s:' "$tools"/nvidia/lib/python*/site-packages/nvidia/*/bin)$PATH
        ;;
    mali-g610)
        need_command clang-15 clang-15
        need_command llvm-spirv-15 llvm-spirv-15
        need_command qemu-aarch64 qemu-user
        need_command aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu
        need_file /usr/aarch64-linux-gnu/include/stdio.h libc6-dev-arm64-cross
        unpack_mesa arm64
        # The loader wants a newer C library than the cross compiler has, and gets Mesa's at run time.
        build_helper build_one-arm64 build_one.c aarch64-linux-gnu-gcc -idirafter /usr/include \
            "$tools/mesa-arm64/usr/lib/aarch64-linux-gnu/libOpenCL.so.1" -Wl,--allow-shlib-undefined
        ;;
    esac
}

# Takes the command's arguments, and fetches only the compilers that they call for.
prepare_compilers() {
    local targets target
    prepare_stand_in
    targets=$(python3 "$root/tests/devices/compile.py" --list-targets "$@")
    for target in $targets; do
        prepare_target "$target"
    done
}

prepare_plugin() {
    local source=$root/tests/devices/sectors.cpp
    # Of the LLVM that Debian 12 builds Oclgrind with.
    local headers=/usr/lib/llvm-14/include
    need_command oclgrind oclgrind
    need_command "${CXX:-c++}" build-essential
    need_file /usr/include/oclgrind/Plugin.h liboclgrind-dev
    need_file "$headers/llvm/IR/Instructions.h" llvm-14-dev
    prepare_stand_in
    [[ $tools/sectors.so -nt $source ]] && return
    # Oclgrind has no run-time type information for a plugin's to refer to.
    "${CXX:-c++}" -std=c++17 -O2 -DNDEBUG -Wall -Wextra -fno-rtti -shared -fPIC \
        -isystem "$headers" "$source" -loclgrind -o "$tools/sectors.so"
}
