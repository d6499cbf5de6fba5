file(GLOB generator_sources CONFIGURE_DEPENDS *.c)
add_executable(weft_generate ${generator_sources})
set_target_properties(weft_generate PROPERTIES OUTPUT_NAME weft-generate
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(weft_generate PRIVATE weft_verbs)

set(kinds man completion markdown python)
set(names weft.1 weft.bash ops.md ops.py)
foreach(kind name IN ZIP_LISTS kinds names)
  add_custom_command(
    OUTPUT ${name}
    COMMAND weft_generate ${kind} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.in ${name}
    DEPENDS weft_generate ${name}.in
    VERBATIM)
endforeach()
add_custom_target(weft_generated ALL DEPENDS ${names})
