file(GLOB_RECURSE harness_sources CONFIGURE_DEPENDS *.c)
add_library(weft_harness STATIC ${harness_sources})
target_link_libraries(weft_harness PUBLIC weft_internals)
