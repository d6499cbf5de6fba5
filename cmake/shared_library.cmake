# A shared library exports the public headers' functions alone. The linker then drops all that they
# can't reach, such as the CPU reference.
function(weft_hide_symbols target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections
                                           -include ${PROJECT_SOURCE_DIR}/cmake/exports.h)
endfunction()

weft_hide_symbols(weft_objects)
if(APPLE)
  target_link_options(weft PRIVATE LINKER:-dead_strip)
else()
  target_link_options(weft PRIVATE LINKER:--gc-sections)
  # Clang leaves a sanitizer's symbols for the program to bring.
  if(NOT WEFT_SANITIZE)
    target_link_options(weft PRIVATE LINKER:--no-undefined)
  endif()
endif()
