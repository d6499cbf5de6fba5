foreach(example squeeze_excite backward)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE weft)
endforeach()

find_package(PNG REQUIRED)
add_executable(upscale upscale.c)
target_link_libraries(upscale PRIVATE weft_model PNG::PNG)

file(GLOB demo_sources CONFIGURE_DEPENDS demo/*.c)
add_executable(weft-demo ${demo_sources})
target_link_libraries(weft-demo PRIVATE weft_files)
