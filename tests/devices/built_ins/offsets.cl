/* A stand-in for get_global_offset() on NVIDIA, which libclc lacks. Like the driver's, it reads one
 * of the registers that a launch sets. */
#ifdef __NVPTX__
__attribute__((overloadable, always_inline)) size_t get_global_offset(uint axis) {
    uint offset;
    __asm__("mov.u32 %0, %%envreg3;" : "=r"(offset));
    return offset;
}
#endif
