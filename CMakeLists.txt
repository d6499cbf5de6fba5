cmake_minimum_required(VERSION 3.16)
project(weft VERSION 0.1.0 LANGUAGES C)

option(WEFT_WERROR "Treat compiler warnings as errors" OFF)
option(WEFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WEFT_LOAD_OPENCL "Link no OpenCL library, and load the system's at run time" OFF)
set(links_opencl ON)
if(WEFT_LOAD_OPENCL)
  set(links_opencl OFF)
endif()
option(WEFT_CLBLAST "Offer CLBlast as a variant of the large products" ${links_opencl})
option(WEFT_SQLITE "Keep compiled programs and tunings on disk, which needs SQLite" ON)
option(WEFT_MODELS "Build libweft-model, the importers, which need protobuf-c" ON)
option(WEFT_BUILD_COMMAND "Build the command, the examples and the benchmarks" ON)
option(WEFT_BUILD_TESTS "Build the tests, which need cmocka" OFF)
option(BUILD_SHARED_LIBS "Build the library as a shared one" OFF)

if(WEFT_LOAD_OPENCL AND WEFT_CLBLAST)
  message(FATAL_ERROR "CLBlast links OpenCL itself, so WEFT_LOAD_OPENCL needs -DWEFT_CLBLAST=OFF")
endif()
if(WEFT_BUILD_COMMAND AND NOT WEFT_MODELS)
  message(FATAL_ERROR "The command runs models, so -DWEFT_MODELS=OFF needs -DWEFT_BUILD_COMMAND=OFF")
endif()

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

include(cmake/dependencies.cmake)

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
     host/ops/*.c host/reference/*.c host/samples/*.c host/graph/*.c host/graph/passes/*.c
     host/tuning/*.c)
if(NOT WEFT_CLBLAST)
  list(FILTER library_sources EXCLUDE REGEX "/clblast\\.c$")
endif()
if(WEFT_SQLITE)
  list(FILTER library_sources EXCLUDE REGEX "/no_(disk_cache|store)\\.c$")
else()
  list(FILTER library_sources EXCLUDE REGEX "/(disk_cache|store)\\.c$")
endif()
add_library(weft_objects OBJECT ${library_sources} embedded_kernels.c)
target_include_directories(weft_objects PUBLIC . host host/include)
target_link_libraries(weft_objects PUBLIC weft_opencl weft_dependencies)

add_library(weft $<TARGET_OBJECTS:weft_objects>)
target_include_directories(weft PUBLIC host/include)
target_link_libraries(weft PUBLIC weft_opencl PRIVATE weft_dependencies)
if(BUILD_SHARED_LIBS)
  include(cmake/shared_library.cmake)
endif()

# The library with its private headers and symbols, for the parts of this project that look inside.
add_library(weft_internals STATIC EXCLUDE_FROM_ALL)
target_link_libraries(weft_internals PUBLIC weft_objects)

if(WEFT_MODELS)
  add_subdirectory(host/import)
endif()
if(WEFT_BUILD_COMMAND OR WEFT_BUILD_TESTS)
  add_subdirectory(host/harness)
endif()
if(WEFT_BUILD_COMMAND)
  add_subdirectory(host/cli)
  add_subdirectory(examples)
  if(WEFT_CLBLAST)
    add_subdirectory(perf)
  endif()
endif()
if(WEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
