# Finds the CUDA toolkit that nvcc belongs to, and refuses one that won't do.
set(oldest_cuda 12.9)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS oldest_cuda)
  message(FATAL_ERROR "texscope needs CUDA ${oldest_cuda} or later, and ${CMAKE_CUDA_COMPILER} is "
    "${CMAKE_CUDA_COMPILER_VERSION}. Name another with -DCMAKE_CUDA_COMPILER in a new build folder, or use ./dev, which "
    "brings its own.")
endif()

block()
  # Otherwise the libraries of another toolkit, in the user's prefix or in CMake's own, would be found first.
  set(CMAKE_PREFIX_PATH ${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT})
  find_package(CUDAToolkit REQUIRED)
endblock()
foreach(part cudart_static nvrtc nvrtc_builtins cupti)
  if(NOT TARGET CUDA::${part})
    message(FATAL_ERROR "The CUDA toolkit of ${CMAKE_CUDA_COMPILER} lacks ${part}. See docs/install.md.")
  endif()
endforeach()
