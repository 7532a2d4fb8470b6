add_executable(fibonacci fibonacci.c)
add_executable(commit-example commit.c)
target_link_libraries(fibonacci PRIVATE goldleaf_static)
target_link_libraries(commit-example PRIVATE goldleaf_static)
