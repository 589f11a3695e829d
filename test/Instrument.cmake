set(WINNOW_SANITIZERS -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)

# winnow_instrument(NAME FROM libraries... [FLAGS flags...]) compiles the libraries again, as one, under
# the sanitisers.
function(winnow_instrument name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "FROM;FLAGS")
  add_library(${name} STATIC EXCLUDE_FROM_ALL)
  # clang-tidy need not see each file twice.
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${name} PUBLIC ${WINNOW_SANITIZERS} -Og -g1 PRIVATE ${given_FLAGS} -w)
  # xxHash cannot force its inlining at this level of optimisation.
  target_compile_definitions(${name} PRIVATE _GLIBCXX_ASSERTIONS XXH_NO_INLINE_HINTS)
  target_link_options(${name} PUBLIC ${WINNOW_SANITIZERS})
  # They bring what they need, and come later, so that none of their own code is linked.
  target_link_libraries(${name} PUBLIC ${given_FROM})
  foreach(library ${given_FROM})
    get_target_property(folder ${library} SOURCE_DIR)
    get_target_property(sources ${library} SOURCES)
    list(TRANSFORM sources PREPEND "${folder}/" REGEX "^[^/]")
    target_sources(${name} PRIVATE ${sources})
    target_precompile_headers(${name} PRIVATE $<TARGET_PROPERTY:${library},PRECOMPILE_HEADERS>)
    target_include_directories(${name} PRIVATE $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${name} PRIVATE $<TARGET_PROPERTY:${library},COMPILE_DEFINITIONS>)
  endforeach()
endfunction()
