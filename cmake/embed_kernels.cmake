# Writes OUTPUT, a C file that holds each of FILES (relative to ROOT) as bytes. With STRIP_COMMENTS
# set, one space takes the place of each run of spaces and comments.
set(arrays "")
set(rows "")
foreach(path IN LISTS FILES)
  string(MAKE_C_IDENTIFIER "${path}" name)
  file(READ "${ROOT}/${path}" bytes HEX)
  if(STRIP_COMMENTS)
    file(READ "${ROOT}/${path}" text)
    string(REGEX REPLACE "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" " " text "${text}")
    string(REGEX REPLACE "  +" " " text "${text}")
    string(HEX "${text}" bytes)
  endif()
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", (const char *)${name}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"runtime/programs/source.h\"\n${arrays}"
     "const weft_embedded_file weft_embedded_files[] = {\n${rows}    {NULL, NULL}};\n")
