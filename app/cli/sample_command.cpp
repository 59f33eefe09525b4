// `texscope sample`: what the texture unit returns for given texels and coordinates, and why.
#include <CLI/CLI.hpp>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/sample_input.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/parallel.hpp"
#include "core/io/npy.hpp"
#include "core/report/findings.hpp"
#include "core/texture/refusal.hpp"
#include "core/texture/texture_unit.hpp"

namespace texscope {
namespace {

constexpr std::int64_t max_printed_fetches = 100'000;

/// In the order of AddressMode.
const std::vector<std::string> address_names = {"wrap", "clamp", "mirror", "border"};

struct SampleFlags {
  std::string data;
  std::string at;
  std::string out;
  std::string type;
  std::string filter = "point";
  std::string read_mode = "element";
  std::vector<std::string> address;
  std::vector<double> border;
  bool normalized = false;
  bool srgb = false;
  bool json = false;
};

/// Floats, unless the texels are integers in element mode.
TexelType result_type(const TextureView& texture) {
  const bool floats = is_float(texture.format.scalar) || texture.state.read_mode == ReadMode::normalized;
  return {floats ? Scalar::f32 : texture.format.scalar, texture.format.channels};
}

/// Where a fetch returns integers, the unit takes the border colour's bits for one.
float border_bits(double value, Scalar result) {
  if (is_float(result)) return static_cast<float>(value);
  std::array<std::byte, sizeof(float)> stored{};
  store_scalar(result, value, stored.data());
  if (load_scalar(result, stored.data()) != value)
    throw InputError("--border {}: no value of a {}", value, name_of({result, 1}));
  return std::bit_cast<float>(stored);
}

TextureView texture_of(const SampleInput& input, const SampleFlags& options) {
  constexpr std::array kinds = {TextureKind::array_1d, TextureKind::array_2d, TextureKind::array_3d};
  const Image& image = input.texels;
  const TextureLevel level{image.bytes.data(), image.size, image.row_bytes(), image.row_bytes() * image.size.height};
  TextureView texture{.kind = kinds[input.dimensions - 1], .format = image.type, .levels = {level}};
  SamplerState& state = texture.state;
  state.filter = options.filter == "linear" ? FilterMode::linear : FilterMode::point;
  state.read_mode = options.read_mode == "normalized" ? ReadMode::normalized : ReadMode::element;
  state.normalized_coordinates = options.normalized;
  state.srgb = options.srgb;
  if (const auto refusal = sampler_refusal(texture.kind, texture.format, state)) {
    throw InputError("CUDA refuses {} texels with --filter {} and --read-mode {} ({}): {}", name_of(image.type),
                     options.filter, options.read_mode, name_of(refusal->status), refusal->reason);
  }
  if (options.address.size() > 3) throw InputError("--address takes one mode, or one for each of x, y and z");
  if (options.border.size() > 4) throw InputError("--border takes one value, or one for each of up to 4 channels");
  std::vector<std::string> address = options.address;
  if (address.size() == 1) address.resize(input.dimensions, options.address[0]);
  for (std::size_t axis = 0; axis < address.size(); ++axis) {
    state.address[axis] =
        static_cast<AddressMode>(std::ranges::find(address_names, address[axis]) - address_names.begin());
  }
  std::vector<double> border = options.border;
  border.resize(4, border.size() == 1 ? options.border[0] : 0);
  for (int i = 0; i < 4; ++i) state.border_color[i] = border_bits(border[i], result_type(texture).scalar);
  return texture;
}

Fetches fetches_of(const TextureView& texture, const SampleInput& input, std::int64_t first, int count) {
  Fetches fetches{natural_fetch(texture.kind), count};
  for (int axis = 0; axis < input.dimensions; ++axis) fetches.coordinates[axis] = &input.coordinates[axis][first];
  return fetches;
}

/// A row of one texel for each fetch.
Image fetch_all(const TextureView& texture, const SampleInput& input) {
  constexpr std::int64_t batch = 256;
  const TexelType type = result_type(texture);
  const int value_bytes = size_bytes(type.scalar);
  Image result = Image::zeroed(type, {input.count()});
  parallel_for(input.count(), 64 * batch, [&](std::int64_t begin, std::int64_t end) {
    std::array<std::array<std::uint32_t, batch>, 4> registers;
    for (std::int64_t first = begin; first < end; first += batch) {
      const auto count = static_cast<int>(std::min(batch, end - first));
      sample(texture, fetches_of(texture, input, first, count),
             {registers[0].data(), registers[1].data(), registers[2].data(), registers[3].data()});
      for (int i = 0; i < count; ++i) {
        for (int channel = 0; channel < type.channels; ++channel) {
          std::memcpy(result.texel({first + i}) + channel * value_bytes, &registers[channel][i], value_bytes);
        }
      }
    }
  });
  return result;
}

/// The texels behind one fetch, each once, and their values as a point-sampled fetch returns them.
struct FetchAccount {
  std::vector<Tap> taps;
  Image values;
};

FetchAccount explain(TextureView texture, const SampleInput& input, std::int64_t which) {
  std::vector<Tap> corners;
  footprint(texture, fetches_of(texture, input, which, 1), 0, corners);
  std::vector<Tap> taps;
  SampleInput centres{.dimensions = input.dimensions};
  for (const Tap& corner : corners) {
    const auto same = std::ranges::find_if(
        taps, [&](const Tap& tap) { return tap.at == corner.at || (tap.outside && corner.outside); });
    if (same != taps.end()) {
      same->weight += corner.weight;
      continue;
    }
    taps.push_back(corner);
    for (int axis = 0; axis < 3; ++axis)
      centres.coordinates[axis].push_back(static_cast<float>(corner.at[axis]) + 0.5F);
  }
  // A 1D array is a 2D one to the unit, and can blend in the border above its only row.
  if (texture.kind == TextureKind::array_1d) texture.kind = TextureKind::array_2d;
  centres.dimensions = std::max(input.dimensions, 2);
  texture.state.filter = FilterMode::point;
  texture.state.normalized_coordinates = false;
  return {taps, fetch_all(texture, centres)};
}

/// Each with the fewest digits that give its bits back.
std::vector<std::string> channels_of(const Image& row, std::int64_t which) {
  std::vector<std::string> channels;
  for (int channel = 0; channel < row.type.channels; ++channel) {
    const double value = row.value({which}, channel);
    channels.push_back(is_float(row.type.scalar) ? fmt::to_string(static_cast<float>(value)) : fmt::to_string(value));
  }
  return channels;
}

std::vector<std::string> coordinates_of(const SampleInput& input, std::int64_t which) {
  std::vector<std::string> coordinates(input.dimensions);
  for (int axis = 0; axis < input.dimensions; ++axis)
    coordinates[axis] = fmt::to_string(input.coordinates[axis][which]);
  return coordinates;
}

std::vector<std::string> indices_of(const Tap& tap, int dimensions) {
  std::vector<std::string> indices(dimensions);
  for (int axis = 0; axis < dimensions; ++axis) indices[axis] = fmt::to_string(tap.at[axis]);
  return indices;
}

std::string as_text(const std::vector<std::string>& numbers) {
  return numbers.size() == 1 ? numbers[0] : fmt::format("({})", fmt::join(numbers, ", "));
}

/// NaN and the infinities, which JSON has no numbers for, are strings.
Json as_json(const std::vector<std::string>& numbers) {
  Json array = Json::array();
  for (const std::string& number : numbers) array.push_back(Json::accept(number) ? Json::parse(number) : Json(number));
  return array;
}

/// The rules that explain the result, and the settings that do nothing.
std::vector<std::string> notes_on(const TextureView& texture, const SampleFlags& options) {
  const auto asked = [&](const char* mode) { return std::ranges::count(options.address, mode) > 0; };
  std::vector<std::string> notes;
  if (options.normalized) notes.emplace_back("Normalized coordinates are first multiplied by the texture's size.");
  notes.emplace_back(
      texture.state.filter == FilterMode::linear
          ? "Texel i is centred at i + 0.5. Its weight falls with the distance from there, in steps of 1/256."
          : "Texel i covers the coordinates from i up to i + 1.");
  if (!options.normalized && (asked("wrap") || asked("mirror")))
    notes.emplace_back("Without --normalized, wrap and mirror act as clamp.");
  if (!options.border.empty() && !asked("border"))
    notes.emplace_back("--border does nothing without --address border.");
  if (options.srgb && (texture.format.scalar != Scalar::u8 || texture.state.read_mode != ReadMode::normalized)) {
    notes.emplace_back("--srgb does nothing, except to uchar channels with --read-mode normalized.");
  }
  return notes;
}

void print_fetch(const SampleInput& input, const Image& result, std::int64_t which, const FetchAccount& why) {
  fmt::print("tex{}D({}) = {}\n", input.dimensions, fmt::join(coordinates_of(input, which), ", "),
             as_text(channels_of(result, which)));
  for (std::int64_t i = 0; const Tap& tap : why.taps) {
    const std::string source = tap.outside ? "the border" : "texel " + as_text(indices_of(tap, input.dimensions));
    fmt::print("  {:3}/256 of {}, which is {}\n", tap.weight * 256, source, as_text(channels_of(why.values, i++)));
  }
}

Json fetch_json(const SampleInput& input, const Image& result, std::int64_t which, const FetchAccount& why) {
  Json texels = Json::array();
  for (std::int64_t i = 0; const Tap& tap : why.taps) {
    texels.push_back({{"index", tap.outside ? Json() : as_json(indices_of(tap, input.dimensions))},
                      {"weight", tap.weight},
                      {"value", as_json(channels_of(why.values, i++))}});
  }
  return {{"at", as_json(coordinates_of(input, which))},
          {"value", as_json(channels_of(result, which))},
          {"texels", texels}};
}

void run_sample(const SampleFlags& options) {
  protect_inputs("--out", options.out, {options.data, options.at});
  const SampleInput input = read_sample_input(options.data, options.at, options.type);
  const TextureView texture = texture_of(input, options);
  const bool to_file = !options.out.empty();
  if (!to_file && input.count() > max_printed_fetches) {
    throw InputError("{} fetches are more than the {} that are printed; write them with --out FILE.npy", input.count(),
                     max_printed_fetches);
  }
  const Image result = fetch_all(texture, input);
  const std::vector<std::string> notes = notes_on(texture, options);
  Json json = {{"device", "model"}, {"type", name_of(result.type)}, {"count", input.count()}, {"notes", notes}};
  if (to_file) {
    write_npy(options.out, ShapedArray{result.type.scalar, {input.count(), result.type.channels}, result.bytes});
    json["out"] = options.out;
    if (!options.json) fmt::print("Wrote {} x {} to {}\n", input.count(), name_of(result.type), options.out);
  }
  for (std::int64_t which = 0; !to_file && which < input.count(); ++which) {
    const FetchAccount why = explain(texture, input, which);
    if (options.json) {
      json["fetches"].push_back(fetch_json(input, result, which, why));
    } else {
      print_fetch(input, result, which, why);
    }
  }
  fmt::print("{}", options.json ? to_text(json) : fmt::format("{}\n", fmt::join(notes, "\n")));
}

}  // namespace

void add_sample_command(CLI::App& app, ExitStatus& /*status*/) {
  const auto options = std::make_shared<SampleFlags>();
  CLI::App* command = app.add_subcommand("sample", "Show what the texture unit returns, bit for bit, without a GPU");
  command
      ->add_option("data", options->data,
                   "Texels: a .npy file of ([[depth,] height,] width, channels), or a list such as 4,5,6 or '1,2;3,4'")
      ->required();
  command
      ->add_option("--at", options->at,
                   "Coordinates as x, y, z: a .npy file of (n, 1 to 3), or a list such as 0.75 or '1,1;1.5,1'")
      ->required();
  command->add_option("--out", options->out,
                      "Write the results to a .npy file of (n, channels), and don't explain them");
  command->add_option("--type", options->type, "The texel type of a list, such as uchar4; float by default");
  command->add_option("--filter", options->filter, "The filter mode")
      ->check(CLI::IsMember({"point", "linear"}))
      ->capture_default_str();
  command->add_option("--read-mode", options->read_mode, "Whether integers come back as they are, or scaled to 1")
      ->check(CLI::IsMember({"element", "normalized"}))
      ->capture_default_str();
  command->add_option("--address", options->address, "The address mode, or one for each axis; wrap by default")
      ->check(CLI::IsMember(address_names))
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_option("--border", options->border, "The border colour: one value, or one for each channel")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_flag("--normalized", options->normalized, "Coordinates run from 0 to 1");
  command->add_flag("--srgb", options->srgb, "Decode uchar channels from sRGB");
  command->add_flag("--json", options->json, "Print JSON");
  command->callback([options] { run_sample(*options); });
}

}  // namespace texscope
