// Writes the benchmark's input files.
#include "tests/benchmarks/inputs.hpp"

#include <OpenEXR/ImfChannelList.h>
#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfHeader.h>
#include <OpenEXR/ImfOutputFile.h>
#include <boost/algorithm/string/replace.hpp>

#include <numbers>
#include <random>
#include <thread>

#include "core/base/files.hpp"
#include "core/base/parallel.hpp"
#include "core/io/npy.hpp"
#include "core/run/patterns.hpp"
#include "core/scenario/variables.hpp"
#include "core/watch/recording.hpp"

namespace texscope::bench {
namespace {

constexpr TexelType rgba32f{Scalar::f32, 4};

float* floats_of(const Image& image) { return reinterpret_cast<float*>(image.bytes.data()); }

Image photograph(std::int64_t side, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<float> angle(1, 2 * std::numbers::pi_v<float>);
  // Each channel is a sum of products of a wave along x and one along y, each finer and weaker than the last.
  constexpr int octaves = 4;
  std::vector<std::array<float, 2 * octaves>> waves(side * 4);
  for (int wave = 0; wave < 2 * octaves * 4; ++wave) {
    const float step = angle(random) * static_cast<float>(1 << wave / 8 * 2) / static_cast<float>(side);
    const float phase = angle(random);
    for (std::int64_t i = 0; i < side; ++i)
      waves[i * 4 + wave % 4][wave / 4] = std::sin(phase + step * static_cast<float>(i));
  }
  Image image = make_pattern(Pattern::noise, rgba32f, {side, side}, seed);
  parallel_for(side, 16, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t y = begin; y < end; ++y) {
      for (std::int64_t i = 0; i < side * 4; ++i) {
        float& value = floats_of(image)[y * side * 4 + i];
        value = 0.5F + 0.04F * value;
        for (int octave = 0; octave < octaves; ++octave)
          value += 0.2F / static_cast<float>(1 + octave) * waves[i][2 * octave] * waves[y * 4 + i % 4][2 * octave + 1];
      }
    }
  });
  return image;
}

float spoiled_value(const Image& clean, Spoil spoil, std::int64_t x, std::int64_t y, int channel) {
  const std::int64_t side = clean.size.width;
  const auto at = [&](std::int64_t column, std::int64_t row, std::int64_t which) {
    return floats_of(clean)[(std::max<std::int64_t>(row, 0) * side + std::max<std::int64_t>(column, 0)) * 4 + which];
  };
  const float value = at(x, y, channel);
  const std::int64_t texel = y * side + x;
  const std::int64_t padded = side + 32;
  const std::int64_t place = texel * 4 + channel;
  switch (spoil) {
    case Spoil::rounding: return std::nextafter(value, static_cast<float>(place % 3 == 0));
    case Spoil::row_pitch: return texel % padded < side ? at(texel % padded, texel / padded, channel) : 0;
    case Spoil::flip_and_order: return at(x, side - 1 - y, channel == 3 ? 3 : 2 - channel);
    case Spoil::planar: return at(place % (side * side), 0, place / (side * side));
    case Spoil::srgb: return channel == 3 ? value : std::pow((value + 0.055F) / 1.055F, 2.4F);
    case Spoil::half_texel:
      return (value + at(x - 1, y, channel) + at(x, y - 1, channel) + at(x - 1, y - 1, channel)) / 4;
    default: return value;
  }
}

void write_exr(const std::string& path, const Image& image) {
  Imf::Header header(static_cast<int>(image.size.width), static_cast<int>(image.size.height));
  Imf::FrameBuffer frame;
  for (int i = 0; const char* name : {"R", "G", "B", "A"}) {
    header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    frame.insert(name, Imf::Slice::Make(Imf::FLOAT, floats_of(image) + i++, header.dataWindow(), rgba32f.bytes()));
  }
  Imf::setGlobalThreadCount(static_cast<int>(std::thread::hardware_concurrency()));
  Imf::OutputFile file(path.c_str(), header);
  file.setFrameBuffer(frame);
  file.writePixels(static_cast<int>(image.size.height));
}

}  // namespace

std::string Inputs::picture(int side, Spoil spoil, const std::string& format) const {
  // Only the clean picture is used again, so the spoiled ones take turns in one file.
  std::string file = path(fmt::format("{}-{}.{}", spoil == Spoil::nothing ? "clean" : "spoiled", side, format));
  if (spoil == Spoil::nothing && std::filesystem::exists(file)) return file;
  Image image;
  if (spoil == Spoil::nothing || spoil == Spoil::unrelated) {
    image = photograph(side, seed_ + static_cast<int>(spoil));
  } else {
    const Image clean = read_npy(picture(side, Spoil::nothing));
    image = Image::zeroed(rgba32f, clean.size);
    parallel_for(side, 16, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t y = begin; y < end; ++y) {
        for (int i = 0; i < side * 4; ++i)
          floats_of(image)[y * side * 4 + i] = spoiled_value(clean, spoil, i / 4, y, i % 4);
      }
    });
  }
  format == "exr" ? write_exr(file, image) : write_npy(file, image);
  return file;
}

std::string Inputs::scenario(const std::string& name, int side, bool keeps_bytes) const {
  Source scenario = find_source(name);
  for (const char* variable : {"w", "h"}) scenario = with_variable(scenario, variable, std::to_string(side));
  if (!keeps_bytes) {
    boost::replace_all(scenario.text, "uchar4", "float4");
    boost::replace_all(scenario.text, "GL_RGBA8", "GL_RGBA32F");
  }
  return folder_.write(name + ".toml", scenario.text);
}

std::string Inputs::scenario_on_file(const std::string& name, int side) const {
  const std::filesystem::path data = picture(side, Spoil::nothing);
  std::string text = read_text(scenario(name, side), max_block_bytes);
  boost::replace_first(text, "[data.image]", fmt::format("[data.image]\nfile = '{}'", data.filename().string()));
  return folder_.write(name + ".toml", text);
}

std::string Inputs::coordinates(int count) const {
  write_npy(path("at.npy"), make_pattern(Pattern::noise, {Scalar::f32, 2}, {count}, seed_));
  return path("at.npy");
}

std::string Inputs::header(int fields) const {
  constexpr std::array types = {"char", "short", "float", "double", "float3", "float4", "uchar4", "int2"};
  std::mt19937_64 random(seed_);
  std::string text = "struct Record {\n";
  for (int i = 0; i < fields; ++i) text += fmt::format("  {} field{};\n", types[random() % types.size()], i);
  return folder_.write("types.h", text + "};\n");
}

std::string Inputs::source(int kernels) const {
  std::string globals;
  std::string body = fmt::format("const int w = {}, h = 48;\n", 8 * (1 + seed_ % 15));
  for (int i = 0; i < kernels; ++i) {
    globals += fmt::format(R"(texture<float, 2> tex{0};
__global__ void copy{0}(float* out, int w, int h) {{
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h) out[y * w + x] = tex2D(tex{0}, x, y);
}}
)",
                           i);
    body += fmt::format(R"(float *host{0} = (float*)malloc(w * h * sizeof(float)), *in{0}, *out{0};
size_t pitch{0};
cudaMallocPitch((void**)&in{0}, &pitch{0}, w * sizeof(float), h);
cudaMalloc((void**)&out{0}, w * h * sizeof(float));
cudaMemcpy2D(in{0}, pitch{0}, host{0}, w * sizeof(float), w * sizeof(float), h, cudaMemcpyHostToDevice);
cudaBindTexture2D(NULL, tex{0}, in{0}, cudaCreateChannelDesc<float>(), w, h, {1});
copy{0}<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(out{0}, w, h);
)",
                        i, i + 1 == kernels ? "w * sizeof(float)" : fmt::format("pitch{}", i));
  }
  return folder_.write("program.cu", fmt::format("{}int main() {{\n{}}}\n", globals, body));
}

std::string Inputs::log(int lines) const {
  std::mt19937_64 random(seed_);
  std::string text;
  for (int i = 0; i < lines; ++i)
    text += fmt::format("[info] frame {} uploaded {} bytes and took {} us\n", i, random() % 1000000, random() % 9999);
  return folder_.write("program.log", text + "CUDA error: an illegal memory access was encountered\n");
}

std::string Inputs::recording(int launches) const {
  const auto recorded =
      std::filesystem::path(test::program_path()).replace_filename("watch-recordings/cuda13.never_filled.fault.rec");
  watch::RecordingFile file(path("program.rec"));
  int seen = 0;
  watch::read_recording(recorded, [&](const watch::Record& record) {
    const bool repeats = record.head.op == watch::Op::run && ++seen == 100;
    for (int i = 0; i < (repeats ? launches : 1); ++i) file.add(record);
  });
  file.close();
  return path("program.rec");
}

}  // namespace texscope::bench
