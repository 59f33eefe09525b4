# FindPNG asks for the headers of zlib, which libpng does not need.
find_library(PNG_LIBRARY png16 REQUIRED)
find_package(libjpeg-turbo REQUIRED)
find_package(OpenEXR REQUIRED)
find_package(hwy REQUIRED)
# libzip's own package file asks for the headers of every compressor that it was built with.
find_library(ZIP_LIBRARY zip REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

set(core_options $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>
  "$<$<CONFIG:Sanitize>:-fsanitize=fuzzer-no-link;-fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/tests/fuzz/covered.txt>")

# The sources that loop over texels, which are fully optimized in every build.
file(GLOB set_apart CONFIGURE_DEPENDS
  compare/*.cpp formats/*.cpp io/*.cpp model/*.cpp solve/*.cpp texture/*.cpp
  sim/simulation.cpp base/bytes.cpp expr/arithmetic.cpp expr/evaluator.cpp
  inspect/mismatches.cpp inspect/patch.cpp inspect/statistics.cpp
  run/checks.cpp run/data.cpp run/formula.cpp run/host_layout.cpp run/patterns.cpp run/readback.cpp)
add_library(texscope_loops OBJECT ${set_apart})
texscope_target(texscope_loops)
target_compile_options(texscope_loops PRIVATE $<$<CONFIG:Development>:-O2> ${core_options} -fno-trapping-math)
target_link_libraries(texscope_loops PRIVATE spdlog::spdlog TBB::tbb magic_enum::magic_enum OpenEXR::OpenEXR hwy::hwy)

add_library(texscope_core STATIC $<TARGET_OBJECTS:texscope_loops>)
texscope_sources(texscope_core)
target_link_libraries(texscope_core
  PUBLIC spdlog::spdlog TBB::tbb nlohmann_json::nlohmann_json magic_enum::magic_enum
  PRIVATE tomlplusplus::tomlplusplus)
target_link_libraries(texscope_core PRIVATE ${ZIP_LIBRARY} ${PNG_LIBRARY} libjpeg-turbo::turbojpeg OpenEXR::OpenEXR hwy::hwy)
target_link_libraries(texscope_core PRIVATE ${LZ4_LIBRARY} ${ZSTD_LIBRARY})
target_compile_options(texscope_core PRIVATE ${core_options})

file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/assets/* ${PROJECT_SOURCE_DIR}/shaders/*
  ${PROJECT_SOURCE_DIR}/core/sim/physics/* ${PROJECT_SOURCE_DIR}/kernels/simulation/*) # for NVRTC
foreach(name IN LISTS names)
  list(APPEND embedded ${name} ${PROJECT_SOURCE_DIR}/${name})
endforeach()
foreach(font OpenSans-Regular OpenSans-SemiBold SourceCodePro-Regular)
  find_file(${font}_FILE ${font}.ttf PATH_SUFFIXES ../fonts fonts REQUIRED)
  list(APPEND embedded fonts/${font}.ttf ${${font}_FILE})
endforeach()
texscope_embed(texscope_core ${embedded})

# toml++ asserts on some bad input, such as "[#", just before it would report that as a parse error.
set_source_files_properties(scenario/scenario.cpp scenario/outline.cpp PROPERTIES
  COMPILE_OPTIONS "-DTOML_ASSERT(condition)=static_cast<void>(0)")
