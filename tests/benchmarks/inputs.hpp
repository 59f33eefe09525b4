// Writes the benchmark's input files, from a seed. Each function returns its file's path.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/formats/image.hpp"
#include "tests/support/program.hpp"

namespace texscope::bench {

enum class Scale { small, usual, tenfold };

/// What has happened to a picture.
enum class Spoil { nothing, rounding, row_pitch, flip_and_order, planar, srgb, half_texel, unrelated };

class Inputs {
 public:
  Inputs(Scale given_scale, std::uint64_t seed) : scale(given_scale), seed_(seed) {}

  template <class T>
  T by_scale(T small, T usual, T tenfold) const {
    return scale == Scale::small ? small : scale == Scale::usual ? usual : tenfold;
  }

  std::string path(const std::string& name) const { return folder_.path(name); }

  /// Something like a photograph with grain, as RGBA32F. `format` is "npy" or "exr".
  std::string picture(int side, Spoil spoil, const std::string& format = "npy") const;
  /// A built-in scenario at this size. Unless it `keeps_bytes`, RGBA8 becomes RGBA32F.
  std::string scenario(const std::string& name, int side, bool keeps_bytes = false) const;
  /// The same, with picture() as its data.
  std::string scenario_on_file(const std::string& name, int side) const;
  /// Normalized, in two dimensions.
  std::string coordinates(int count) const;
  /// The struct `Record`.
  std::string header(int fields) const;
  /// Kernels that each read a texture, the last of them by a wrong pitch.
  std::string source(int kernels) const;
  std::string log(int lines) const;
  /// A recording from the GPU, with one of its launches repeated.
  std::string recording(int launches) const;

  const Scale scale;

 private:
  std::uint64_t seed_;
  test::Folder folder_;
};

}  // namespace texscope::bench
