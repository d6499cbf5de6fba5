# What the library needs under the options given. weft_opencl is the part that its users need too.
add_library(weft_opencl INTERFACE)
add_library(weft_dependencies INTERFACE)

# A cross build with everything switched off needs two headers, and no pkg-config.
if(WEFT_SQLITE OR WEFT_CLBLAST OR WEFT_MODELS OR WEFT_BUILD_TESTS)
  find_package(PkgConfig REQUIRED)
endif()

function(weft_need_header target variable header)
  find_path(${variable} ${header})
  if(NOT ${variable})
    message(FATAL_ERROR "${header} was not found; name its folder with -D${variable}=FOLDER")
  endif()
  target_include_directories(${target} SYSTEM INTERFACE ${${variable}})
endfunction()

find_package(Threads REQUIRED)
target_link_libraries(weft_dependencies INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})
weft_need_header(weft_dependencies XXHASH_INCLUDE_DIR xxhash.h)
# With GCC on Arm, xxHash 0.8.1 otherwise reads through a cast that breaks the aliasing rules, and
# once inlined it hashes stale memory.
target_compile_definitions(weft_dependencies INTERFACE XXH_FORCE_MEMORY_ACCESS=0)

if(WEFT_LOAD_OPENCL)
  weft_need_header(weft_opencl OpenCL_INCLUDE_DIR CL/cl.h)
  target_compile_definitions(weft_dependencies INTERFACE WEFT_LOAD_OPENCL)
else()
  find_package(OpenCL REQUIRED)
  target_link_libraries(weft_opencl INTERFACE OpenCL::OpenCL)
endif()

if(WEFT_SQLITE)
  pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
  target_link_libraries(weft_dependencies INTERFACE PkgConfig::SQLITE)
endif()

if(WEFT_CLBLAST)
  pkg_check_modules(CLBLAST REQUIRED IMPORTED_TARGET clblast)
  target_compile_definitions(weft_dependencies INTERFACE WEFT_HAS_CLBLAST)
  target_link_libraries(weft_dependencies INTERFACE PkgConfig::CLBLAST)
endif()
