# Everything texscope is built and tested with. `./dev` installs it into .env/.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - cuda-version=13.1
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-nvrtc-dev
  - cuda-cupti-dev
  - cuda-cccl
  - gxx_linux-64=14
  - cmake=4
  - ninja=1
  - mold=2
  - ccache=4
  - clang=22.1.0
  - clang-tools=22.1.0
  - libcurand-dev # clang-tidy's CUDA headers include it
  - jq=1
  # Window
  - libgl-devel=1.7
  - libegl-devel=1.7
  - imgui=1.92.3
  - implot=0.17
  - glfw=3
  - glad=0.1.36
  - font-ttf-opensans=3
  - font-ttf-source-code-pro=2
  # Libraries
  - spdlog=1.17
  - tomlplusplus=3.3 # see core/scenario/toml.hpp
  - nlohmann_json=3.12
  - cli11=2
  - cereal=1.3
  - cpptrace=1
  - lz4-c=1.10
  - zstd=1.5
  - libboost-headers=1.91
  - magic_enum=0.9
  - tbb-devel=2023
  - libhwy=1
  - libpng=1.6
  - libjpeg-turbo=3
  - openexr=3.4
  - libzip=1
  # Tests
  - gtest=1
