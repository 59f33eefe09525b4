find_package(GTest REQUIRED)
find_package(libjpeg-turbo REQUIRED)
find_package(OpenEXR REQUIRED)

file(GLOB set_apart CONFIGURE_DEPENDS benchmarks/*.cpp)
add_executable(texscope_tests)
texscope_sources(texscope_tests gmock/gmock.h)
target_link_libraries(texscope_tests PRIVATE texscope_app GTest::gmock libjpeg-turbo::turbojpeg OpenEXR::OpenEXR)
target_compile_options(texscope_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
add_dependencies(texscope_tests texscope)
add_test(NAME texscope_tests COMMAND texscope_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# Built only on demand, by `./dev bench`.
find_package(CLI11 REQUIRED)
add_executable(texscope_bench EXCLUDE_FROM_ALL ${set_apart} ${CMAKE_CURRENT_SOURCE_DIR}/support/program.cpp)
target_link_libraries(texscope_bench PRIVATE texscope_app texscope_options CLI11::CLI11 OpenEXR::OpenEXR)
target_compile_definitions(texscope_bench PRIVATE CLI11_COMPILE)
texscope_target(texscope_bench)
add_dependencies(texscope_bench texscope)

# The programs that `texscope watch` is tried on, and their recordings.
file(GLOB programs CONFIGURE_DEPENDS watch/programs/*.cu)
get_target_property(sources texscope_tests SOURCES)
list(REMOVE_ITEM sources ${programs})
set_target_properties(texscope_tests PROPERTIES SOURCES "${sources}")
add_executable(watch_faults ${programs})
target_link_libraries(watch_faults PRIVATE CUDA::cuda_driver ${EGL_LIBRARY} ${GL_LIBRARY})
target_include_directories(watch_faults SYSTEM PRIVATE ${GL_INCLUDE_DIR})
target_compile_options(watch_faults PRIVATE -g)
add_dependencies(texscope_tests watch_faults)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS data/watch-recordings.tar.xz)
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/watch-recordings)
file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/data/watch-recordings.tar.xz
  DESTINATION ${PROJECT_BINARY_DIR}/watch-recordings)
