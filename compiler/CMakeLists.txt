add_subdirectory(syntax)
add_subdirectory(frontend)
add_subdirectory(backend)
add_subdirectory(driver)
