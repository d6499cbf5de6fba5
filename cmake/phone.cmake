# The options of a phone's build, for `cmake -C cmake/phone.cmake`. A -D overrides any of them.
set(WEFT_LOAD_OPENCL ON CACHE BOOL "")
set(WEFT_CLBLAST OFF CACHE BOOL "")
set(WEFT_SQLITE OFF CACHE BOOL "")
set(WEFT_STATIC_PROTOBUF ON CACHE BOOL "")
set(WEFT_BUILD_COMMAND OFF CACHE BOOL "")
set(WEFT_STRIP_KERNELS ON CACHE BOOL "")
# The host only plans and queues the work, so its code's size matters more than its speed.
set(CMAKE_C_FLAGS_RELEASE "-Os -DNDEBUG" CACHE STRING "")
