# Each FOLDER/test_NAME.c is the test FOLDER/NAME, built with the other C files of its folder.
# Those that use a device are labelled `device`, and the rest `host`.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(weft_test_support STATIC ${support_sources})
target_include_directories(weft_test_support PUBLIC .)
target_link_libraries(weft_test_support PUBLIC weft_harness weft_files PkgConfig::CMOCKA
                                               PkgConfig::JANSSON)

add_custom_target(host_tests)
set(signs_of_a_device
    "support/device\\.h|weft/opencl\\.h|weft_context_create|WEFT_COMMAND|WEFT_DEMO|WEFT_EXAMPLES")
set(environment WEFT_STRICT=1 WEFT_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/weft
                POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/cache/pocl)

function(weft_add_test source)
  string(REGEX REPLACE "/test_(.*)\\.c$" "/\\1" name ${source})
  string(REPLACE "/" "_" target test_${name})
  get_filename_component(folder ${source} DIRECTORY)
  file(GLOB companions CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.c)
  list(FILTER companions EXCLUDE REGEX "/test_")

  add_executable(${target} ${source} ${companions})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${target} PRIVATE weft_test_support)
  target_compile_definitions(${target} PRIVATE WEFT_COMMAND="${PROJECT_BINARY_DIR}/weft"
                                               WEFT_DEMO="${PROJECT_BINARY_DIR}/weft-demo"
                                               WEFT_EXAMPLES="${PROJECT_BINARY_DIR}")

  file(STRINGS ${source} uses_a_device REGEX ${signs_of_a_device})
  if(uses_a_device)
    set(label device)
  else()
    set(label host)
    add_dependencies(host_tests ${target})
  endif()
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT "${environment}"
                                          SKIP_RETURN_CODE 77 TIMEOUT 1200)
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
if(WEFT_CLBLAST)
  target_link_libraries(weft_test_support PUBLIC PkgConfig::CLBLAST)
else()
  list(REMOVE_ITEM test_sources ops/test_clblast.c)
endif()
foreach(source IN LISTS test_sources)
  weft_add_test(${source})
endforeach()

# These compile the most kernels. Started first, they don't leave the other cores idle at the end.
set_tests_properties(ops/variants ops/layouts ops/case_files ops/examples ops/products
                     PROPERTIES COST 100)
