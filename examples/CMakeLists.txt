add_executable(squeeze_excite squeeze_excite.c)
target_link_libraries(squeeze_excite PRIVATE weft)

file(GLOB demo_sources CONFIGURE_DEPENDS demo/*.c)
add_executable(weft-demo ${demo_sources})
target_link_libraries(weft-demo PRIVATE weft_files)
