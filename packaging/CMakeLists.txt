# What `cmake --install` puts where. docs/install.md describes the tree.
option(TEXSCOPE_BUNDLE "Install the libraries that the system lacks beside the program" ON)

# The program finds its recorder beside itself, so both go in one folder, and bin/ gets a link.
set(private libexec/texscope)
# install(TARGETS) would pad the built program's search path with empty entries, which stand for the current folder.
install(PROGRAMS $<TARGET_FILE:texscope> $<TARGET_FILE:texscope_watch> DESTINATION ${private})
file(CREATE_LINK ../${private}/texscope ${CMAKE_CURRENT_BINARY_DIR}/texscope SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/texscope DESTINATION bin)

install(FILES texscope.desktop DESTINATION share/applications)
install(FILES texscope.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES texscope.1 DESTINATION share/man/man1)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/texscope)
install(DIRECTORY ../docs DESTINATION share/doc/texscope)
install(DIRECTORY ../assets/causes DESTINATION share/doc/texscope/assets)

if(NOT TEXSCOPE_BUNDLE)
  return()
endif()

# An RPATH, unlike a RUNPATH, also serves the libraries' own loads, and goes before LD_LIBRARY_PATH.
target_link_options(texscope PRIVATE LINKER:--disable-new-dtags)
install(CODE "foreach(file $<TARGET_FILE_NAME:texscope> $<TARGET_FILE_NAME:texscope_watch>)
  file(RPATH_SET FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${private}/\${file}\" NEW_RPATH \$ORIGIN)
endforeach()")

# These are loaded by name, so no binary lists them. conda-forge's ImGui links an SDL2 that won't start without SDL3.
get_filename_component(imgui_folder ${IMGUI_LIBRARY} DIRECTORY)
file(GLOB sdl3 ${imgui_folder}/libSDL3.so)
set(loaded_by_name ${CUDA_nvrtc_builtins_LIBRARY} ${CUDA_cupti_LIBRARY} ${sdl3})
install(CODE "set(folder \"\${CMAKE_INSTALL_PREFIX}/${private}\")
  set(program \"$<TARGET_FILE:texscope>\")
  set(loaded_by_name \"${loaded_by_name}\")")
install(SCRIPT bundle.cmake)
