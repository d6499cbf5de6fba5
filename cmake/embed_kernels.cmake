# Writes OUTPUT, a C file that holds each of FILES (relative to ROOT) as bytes. With STRIP_COMMENTS
# set, one space takes the place of each run of spaces and comments. With COMPRESS set, each file is
# in gzip's format.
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
  string(LENGTH "${bytes}" digits)
  if(COMPRESS)
    file(READ "${ROOT}/${path}" plain)
    if(STRIP_COMMENTS)
      set(plain "${text}")
    endif()
    file(WRITE "${OUTPUT}.text" "${plain}")
    file(ARCHIVE_CREATE OUTPUT "${OUTPUT}.gz" PATHS "${OUTPUT}.text" FORMAT raw COMPRESSION GZip
         COMPRESSION_LEVEL 9)
    # The header's bytes 4 to 7 are the time, which would make each build differ.
    file(READ "${OUTPUT}.gz" start LIMIT 4 HEX)
    file(READ "${OUTPUT}.gz" rest OFFSET 8 HEX)
    set(bytes "${start}00000000${rest}")
  endif()
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", (const char *)${name}, ${digits} / 2, sizeof ${name} - 1},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"runtime/programs/source.h\"\n${arrays}"
     "const weft_embedded_file weft_embedded_files[] = {\n${rows}    {NULL}};\n")
