add_executable(weft-against-clblast against_clblast.c clblast_peer.c)
target_link_libraries(weft-against-clblast PRIVATE weft_harness)
