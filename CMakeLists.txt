cmake_minimum_required(VERSION 3.16)
project(weft VERSION 0.1.0 LANGUAGES C)

option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
option(WEFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WEFT_CLBLAST "Offer CLBlast as a variant of the large products" ON)
option(WEFT_BUILD_TESTS "Build the tests, which need cmocka" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_DEFAULT_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers)
if(WEFT_WERROR)
  add_compile_options(-Werror)
endif()
if(WEFT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(XXHASH REQUIRED libxxhash)

file(GLOB kernel_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     cl_kernels/*.cl cl_kernels/*.h layouts/*.cl)
list(TRANSFORM kernel_files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE kernel_paths)
add_custom_command(
  OUTPUT embedded_kernels.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${kernel_files}"
          -DOUTPUT=embedded_kernels.c -P ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake
  DEPENDS ${kernel_paths} cmake/embed_kernels.cmake
  VERBATIM)

file(GLOB library_sources CONFIGURE_DEPENDS layouts/*.c host/base/*.c host/runtime/*.c
     host/ops/*.c host/reference/*.c host/samples/*.c)
list(FILTER library_sources EXCLUDE REGEX "/clblast\\.c$")
add_library(weft STATIC ${library_sources} embedded_kernels.c)
target_include_directories(weft PUBLIC host/include PRIVATE . host ${XXHASH_INCLUDE_DIRS})
target_link_libraries(weft PUBLIC OpenCL::OpenCL PRIVATE PkgConfig::SQLITE Threads::Threads m)

if(WEFT_CLBLAST)
  pkg_check_modules(CLBLAST REQUIRED IMPORTED_TARGET clblast)
  target_sources(weft PRIVATE host/ops/clblast.c)
  target_compile_definitions(weft PRIVATE WEFT_HAS_CLBLAST)
  target_link_libraries(weft PRIVATE PkgConfig::CLBLAST)
endif()

# The library with its private headers, for the parts of this project that look inside it.
add_library(weft_internals INTERFACE)
target_include_directories(weft_internals INTERFACE . host ${XXHASH_INCLUDE_DIRS})
target_link_libraries(weft_internals INTERFACE weft Threads::Threads m)

add_subdirectory(host/harness)
add_subdirectory(host/cli)
add_subdirectory(examples)
if(WEFT_CLBLAST)
  add_subdirectory(perf)
endif()
if(WEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
