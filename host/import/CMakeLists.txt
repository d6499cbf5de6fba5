find_program(PROTOC_C protoc-c)
if(NOT PROTOC_C)
  message(FATAL_ERROR "protoc-c was not found; install it, or build with -DWEFT_MODELS=OFF")
endif()

add_custom_command(
  OUTPUT onnx.pb-c.c onnx.pb-c.h
  COMMAND ${PROTOC_C} --c_out=. --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/onnx onnx.proto
  DEPENDS onnx/onnx.proto
  VERBATIM)
add_custom_target(weft_schemas DEPENDS onnx.pb-c.h)

file(GLOB_RECURSE import_sources CONFIGURE_DEPENDS *.c)
add_library(weft_model_objects OBJECT ${import_sources} onnx.pb-c.c)
add_dependencies(weft_model_objects weft_schemas)
target_include_directories(weft_model_objects SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(weft_model_objects PRIVATE weft_objects)

weft_add_to_libraries(weft_model_objects)

add_library(weft_model_internals STATIC EXCLUDE_FROM_ALL)
target_link_libraries(weft_model_internals PUBLIC weft_model_objects weft_internals)
