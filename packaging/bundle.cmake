# Run by `cmake --install`: copies `loaded_by_name`, and all that they and `program` need, into `folder`.
#
# GL, X11 and the driver stay the system's, since they must match its GPU. So does whatever the system's own folders hold.
cmake_policy(VERSION 3.28...4.4)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" MODULES ${loaded_by_name}
  RESOLVED_DEPENDENCIES_VAR needed
  PRE_EXCLUDE_REGEXES "^lib(GL|EGL|OpenGL|X|xcb|wayland|cuda\\.)"
  POST_EXCLUDE_REGEXES "^(/usr)?/lib(64)?/")

# Each is copied once, under the name that the loader asks for.
foreach(library IN LISTS needed loaded_by_name)
  file(REAL_PATH "${library}" real)
  execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${real}" OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "SONAME +([^\n]+)" soname "${headers}")
  file(INSTALL DESTINATION "${folder}" TYPE FILE RENAME "${CMAKE_MATCH_1}" FILES "${real}")
endforeach()
