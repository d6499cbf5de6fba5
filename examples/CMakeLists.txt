foreach(example squeeze_excite backward)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE weft)
endforeach()

find_package(PNG REQUIRED)
foreach(example upscale cutout)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE weft_model PNG::PNG)
endforeach()

file(GLOB demo_sources CONFIGURE_DEPENDS demo/*.c)
add_executable(weft-demo ${demo_sources})
target_link_libraries(weft-demo PRIVATE weft_files)
