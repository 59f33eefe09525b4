# The recorder is loaded into other people's programs. So it links nothing but the C library, exports nothing but its
# hooks, and is always optimized: its dlsym has to end in a jump.
find_path(GL_INCLUDE_DIR GL/gl.h REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(texscope_watch MODULE ${sources})
target_link_libraries(texscope_watch PRIVATE texscope_options CUDA::toolkit)
target_compile_options(texscope_watch PRIVATE -O2 -ftls-model=initial-exec)
target_compile_definitions(texscope_watch PRIVATE GL_GLEXT_PROTOTYPES)
target_include_directories(texscope_watch SYSTEM PRIVATE ${GL_INCLUDE_DIR} ${CUDAToolkit_CUPTI_INCLUDE_DIR})
target_link_options(texscope_watch PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--as-needed,--no-undefined,-Bsymbolic,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_precompile_headers(texscope_watch PRIVATE <map> <mutex> <string> <unordered_map> <vector> <GL/gl.h> <cupti.h>)
get_filename_component(cupti_folder ${CUDA_cupti_LIBRARY} DIRECTORY)
set_target_properties(texscope_watch PROPERTIES
  UNITY_BUILD OFF LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} BUILD_RPATH ${cupti_folder})
