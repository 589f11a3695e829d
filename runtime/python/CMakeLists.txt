# This joins the core's archive, and so every shared library of kernels.
target_sources(winnow_core PRIVATE Dlpack.cpp)

install(FILES pyproject.toml DESTINATION share/winnow/python)
install(DIRECTORY winnow DESTINATION share/winnow/python PATTERN __pycache__ EXCLUDE)
