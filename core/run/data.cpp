// Builds the values of a data set.
#include "core/run/data.hpp"

#include <algorithm>
#include <charconv>

#include "core/io/data_file.hpp"
#include "core/run/formula.hpp"
#include "core/run/patterns.hpp"
#include "core/run/reuse.hpp"
#include "core/sim/simulated_data.hpp"
#include "core/steps/parameters.hpp"

namespace texscope {
namespace {

/// The numbers of a struct share one image, whose type has to hold them all.
TexelType texel_of(const StructLayout& record) {
  const Scalar first = record.leaves.front().scalar;
  const bool uniform = std::ranges::all_of(record.leaves, [&](const StructLeaf& leaf) { return leaf.scalar == first; });
  return {uniform ? first : Scalar::f64, static_cast<int>(record.leaves.size())};
}

Image converted(const Image& image, TexelType type, Extent size) {
  if (image.type.scalar == type.scalar) return {type, size, image.bytes};
  const Image result = Image::zeroed(type, size);
  std::vector<double> values;
  for (std::int64_t first = 0; first < image.value_count(); first += std::ssize(values)) {
    values.resize(std::min<std::int64_t>(4096, image.value_count() - first));
    image.load(first, values);
    result.store(first, values);
  }
  return result;
}

Image file_values(const std::filesystem::path& path) {
  std::error_code reading_says_why;
  const auto written = std::filesystem::last_write_time(path, reading_says_why).time_since_epoch().count();
  return reused(fmt::format("file {} of {}", path.string(), written), {},
                [&] { return std::vector{read_data_file(path)}; })[0];
}

Image typed_values(Step& step) {
  const std::span<const std::string> items = step.items("values");
  const Image values = Image::zeroed({Scalar::f64, 1}, {std::ssize(items)});
  for (int i = 0; i < std::ssize(items); ++i) {
    // A plain number may be nan or inf, which C can't spell.
    double value = 0;
    const char* const end = items[i].data() + items[i].size();
    if (items[i].empty() || std::from_chars(items[i].data(), end, value).ptr != end) value = step.real("values", 0, i);
    values.set({i}, 0, value);
  }
  return values;
}

Image joined_values(Step& step, std::optional<TexelType> type) {
  std::vector<Image> parts;
  int channels = 0;
  for (int item = 0; const std::string& name : step.items("join")) {
    const std::optional<int> index = step.interpreter().data_index(name);
    if (!index) step.fail("join", fmt::format("there is no [data.{}]", name), item);
    channels += parts.emplace_back(step.interpreter().data(*index).values).type.channels;
    if (parts.back().size != parts[0].size) step.fail("join", "these data sets differ in size", item);
    ++item;
  }
  if (type && type->channels != channels)
    step.fail("join", fmt::format("these have {} channels in all, and `texel` has {}", channels, type->channels));
  const Image values = Image::zeroed(type.value_or(TexelType{parts[0].type.scalar, channels}), parts[0].size);
  for (std::int64_t i = 0; i < values.size.count(); ++i) {
    for (int channel = 0; const Image& part : parts) {
      for (int c = 0; c < part.type.channels; ++c) values.set({i}, channel++, part.value({i}, c));
    }
  }
  return values;
}

/// A simulation's keys and those of other data don't mix.
void refuse_foreign_keys(const Step& step) {
  static const TableSpec simulation{.parameters = steps::simulation_parameters()};
  for (const Argument& argument : step.table().arguments) {
    const std::string& key = argument.entry.key;
    if ((simulation.find(key) != nullptr) == step.has("simulate")) continue;
    step.fail(key,
              fmt::format("`{}` is {} a data set with `simulate`", key, step.has("simulate") ? "not for" : "only for"));
  }
}

}  // namespace

Image given_values(Step& step, std::optional<TexelType> type) {
  const bool file = step.has("file");
  const Image values =
      file ? file_values(resolve_file(step.interpreter().scenario().source, step.word("file"))) : typed_values(step);
  if (!type) type = file ? values.type : TexelType{};
  const Extent natural =
      type->channels == values.type.channels ? values.size : Extent{values.value_count() / type->channels};
  const Extent size = step.extent("size", natural);
  const std::int64_t needed = capped_product({size.width, size.height, size.depth, type->channels});
  if (needed != values.value_count() || needed == 0) {
    step.fail(file ? "file" : "values", fmt::format("there are {} values, but {} texels of {} need {}",
                                                    values.value_count(), to_string(size), name_of(*type), needed));
  }
  return converted(values, *type, size);
}

DataSet make_data(Step& step) {
  DataSet data{step.table().name};
  refuse_foreign_keys(step);
  if (step.has("simulate")) return {data.name, sim::simulated_values(step)};
  std::optional<TexelType> type;
  const std::vector<StructLayout>& structs = step.interpreter().scenario().structs;
  if (const auto record = std::ranges::find(structs, step.table().text("texel"), &StructLayout::name);
      record != structs.end()) {
    if (record->leaves.empty()) step.fail("texel", fmt::format("{} holds no numbers", record->name));
    data.record = *record;
    type = texel_of(*record);
  } else if (step.has("texel")) {
    type = step.type("texel", {});
  }
  if (step.has("file") + step.has("values") + step.has("expression") + step.has("pattern") + step.has("join") > 1) {
    step.fail("", "data has one of `pattern`, `expression`, `values`, `file` and `join`");
  }
  if (step.has("join")) {
    if (step.has("size")) step.fail("size", "joined data has the size of its parts");
    data.values = joined_values(step, type);
    return data;
  }
  if (step.has("file") || step.has("values")) {
    data.values = given_values(step, type);
    return data;
  }
  if (!step.has("size")) step.fail("", "data needs its `size`, such as size = [640, 480]");
  const Extent size = step.extent("size", {});
  if (size.width == 0 || size.height == 0 || size.depth == 0) step.fail("size", "each side of data is at least 1");
  if (step.has("expression")) {
    data.values = evaluate_formula(step, "expression", type, size).values;
    return data;
  }
  const Pattern pattern = step.choice("pattern", Pattern::card);
  if (!type) type = step.type("texel", {});
  const std::int64_t seed = step.integer("seed", step.table().place.index + 1);
  const auto make = [&] { return std::vector{make_pattern(pattern, *type, size, seed)}; };
  const std::string recipe =
      fmt::format("pattern {} of {} {} from {}", static_cast<int>(pattern), to_string(size), name_of(*type), seed);
  data.values = (data.record ? make() : reused(recipe, {}, make))[0];
  // A struct's integers hold whole numbers, whatever its other fields are.
  for (int channel = 0; data.values.type.scalar == Scalar::f64 && data.record && channel < type->channels; ++channel) {
    const Scalar scalar = data.record->leaves[channel].scalar;
    const Image field = make_pattern(pattern, {scalar, type->channels}, size, step.integer("seed", 1));
    for (std::int64_t i = 0; i < size.count(); ++i) data.values.set({i}, channel, field.value({i}, channel));
  }
  return data;
}

}  // namespace texscope
