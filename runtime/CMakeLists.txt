add_subdirectory(core)
add_subdirectory(gpu)
add_subdirectory(program)
