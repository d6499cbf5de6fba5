pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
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
target_link_libraries(weft_model_objects PRIVATE weft_objects PUBLIC PkgConfig::PROTOBUF_C)

if(BUILD_SHARED_LIBS)
  # A shared libweft hides the symbols that the importers need, so they become part of it.
  weft_hide_symbols(weft_model_objects)
  target_link_libraries(weft PRIVATE weft_model_objects)
  add_library(weft_model ALIAS weft)
else()
  add_library(weft_model STATIC $<TARGET_OBJECTS:weft_model_objects>)
  set_target_properties(weft_model PROPERTIES OUTPUT_NAME weft-model
                                              ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(weft_model PUBLIC weft PRIVATE PkgConfig::PROTOBUF_C)
endif()

add_library(weft_model_internals STATIC EXCLUDE_FROM_ALL)
target_link_libraries(weft_model_internals PUBLIC weft_model_objects weft_internals)
