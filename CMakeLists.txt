cmake_minimum_required(VERSION 3.28)
if(NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES all CACHE STRING "The GPUs to build for")
endif()
project(texscope VERSION 0.1.0 LANGUAGES CXX CUDA)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# At -O2, GCC takes the contents of some empty optionals for uninitialized.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -Wno-maybe-uninitialized")
# "Development" builds in half the time. Only the code that loops over texels is fully optimized: see core/.
set(CMAKE_CXX_FLAGS_DEVELOPMENT -Og)
set(CMAKE_CUDA_FLAGS_DEVELOPMENT -O1)
# "Sanitize" is for clang, with ASan, UBSan and libFuzzer. Warnings are left to the other builds.
set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -g1 -w -D_GLIBCXX_ASSERTIONS")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
include(CTest)
include(cmake/embed.cmake)
include(cmake/toolkit.cmake)

find_package(spdlog REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(magic_enum REQUIRED)
find_package(tomlplusplus REQUIRED)

# A user's compiler may warn of more than ours, and that should not stop their build.
set(strict $<NOT:$<CONFIG:Release>>)
# Contraction is off because the model promises the GPU's bits, and a fused multiply-add rounds differently.
add_library(texscope_options INTERFACE)
target_include_directories(texscope_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(texscope_options INTERFACE TEXSCOPE_VERSION="${PROJECT_VERSION}")
target_compile_options(texscope_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wno-sign-conversion;$<${strict}:-Werror>>"
  "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers;-ffp-contract=off;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CUDA>:$<${strict}:-Werror=all-warnings;-Xcompiler=-Wall,-Wextra,-Werror>>")

# Gives TARGET our options, and precompiles the standard headers and any further ones.
function(texscope_target target)
  target_link_libraries(${target} PRIVATE texscope_options)
  if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsanitize=address,undefined>)
    if(NOT target STREQUAL texscope_loops)
      target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>) # builds four times as fast
    endif()
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
  set(headers algorithm array cmath filesystem functional map memory optional span string variant vector fmt/format.h ${ARGN})
  list(TRANSFORM headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${headers})
  # With CMAKE_UNITY_BUILD each folder is compiled as one file, in a third of the time. So its sources share their names.
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# The same, with every source below the current folder except those in `set_apart`.
function(texscope_sources target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
  list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/app/main.cpp ${set_apart})
  target_sources(${target} PRIVATE ${sources})
  texscope_target(${target} ${ARGN})
endfunction()

add_subdirectory(core)
add_subdirectory(kernels)
add_subdirectory(app)
add_subdirectory(packaging)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
