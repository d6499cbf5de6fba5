# These need only an installed Weft, so this folder is a project of its own too.
cmake_minimum_required(VERSION 3.21)
project(weft_examples LANGUAGES C)
if(NOT TARGET weft::weft)
  find_package(weft 1 REQUIRED)
endif()

foreach(example squeeze_excite backward edges stream upscale cutout generate)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE weft::weft)
endforeach()

# A Weft that loads OpenCL at run time can be built where there is none to link.
find_package(OpenCL)
if(OpenCL_FOUND)
  add_executable(own_kernel own_kernel.c)
  target_link_libraries(own_kernel PRIVATE weft::weft OpenCL::OpenCL)
endif()

find_package(PNG REQUIRED)
target_link_libraries(upscale PRIVATE PNG::PNG)
target_link_libraries(cutout PRIVATE PNG::PNG)
