// Writes a snapshot as JSON and .npy files, and reads one that may come from anybody.
#include "core/snapshot/snapshot.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/overloaded.hpp"
#include "core/explain/words.hpp"
#include "core/inspect/sheet.hpp"
#include "core/io/npy.hpp"
#include "core/paste/paste.hpp"
#include "core/scenario/outline.hpp"
#include "core/snapshot/archive.hpp"
#include "core/snapshot/schema.hpp"

namespace texscope::snapshot {
namespace {

constexpr const char* format_name = "texscope snapshot";
constexpr std::size_t max_list_items = 100000;
constexpr std::int64_t max_texels = std::int64_t{1} << 32;

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is_a<Template<Arguments...>, Template> = true;

/// Where a value stands, as in "checks/0/model/image", for messages and for the names of images.
class Path {
 public:
  template <class Action>
  void within(std::string part, Action&& action) {
    parts_.push_back(std::move(part));
    action();
    parts_.pop_back();
  }
  std::string text(const char* separator) const { return fmt::to_string(fmt::join(parts_, separator)); }

 private:
  std::vector<std::string> parts_;
};

class Encoder {
 public:
  using Json = nlohmann::ordered_json;

  explicit Encoder(Entries& entries) : entries_(entries) {}

  void operator()() const {}
  template <class T, class... More>
  void operator()(const char* name, T& member, More&... more) {
    Json* const object = object_;
    path_.within(name, [&] {
      if (Json json = encode(member); !json.is_null()) (*object)[name] = std::move(json);
    });
    object_ = object;
    (*this)(more...);
  }

  template <class T>
  Json encode(T& value) {
    if constexpr (std::is_same_v<T, Image>) {
      return value.empty() ? Json() : image(value);
    } else if constexpr (std::is_same_v<T, double>) {
      return std::isfinite(value) ? Json(value) : Json(std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
    } else if constexpr (std::is_same_v<T, Id> || std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      return value;
    } else if constexpr (std::is_enum_v<T>) {
      const auto words = words_for(value);
      const auto found = std::ranges::find(words, value, &Word<T>::value);
      return (found != words.end() ? *found : words[0]).word;
    } else if constexpr (is_a<T, std::optional>) {
      return value ? encode(*value) : Json();
    } else if constexpr (is_a<T, std::variant>) {
      return std::visit([&](auto& each) { return Json{{alternatives_of(value).at(value.index()), encode(each)}}; },
                        value);
    } else if constexpr (is_a<T, std::vector>) {
      Json list = Json::array();
      for (auto& item : value) path_.within(std::to_string(list.size() + 1), [&] { list.push_back(encode(item)); });
      return list;
    } else {
      Json object = Json::object();
      object_ = &object;
      members(*this, value);
      return object;
    }
  }

  /// A list gets one line for each item.
  void add(const std::string& file, const Json& json, bool by_line = false) {
    const auto dump = [](const Json& part, int indent) {
      return part.dump(indent, ' ', false, Json::error_handler_t::replace);
    };
    std::vector<std::string> lines;
    for (std::size_t i = 0; by_line && i < json.size(); ++i) lines.push_back(dump(json[i], -1));
    const std::string text = by_line ? fmt::format("[\n{}\n]\n", fmt::join(lines, ",\n")) : dump(json, 1) + "\n";
    if (std::ssize(text) > max_text_bytes)
      throw InputError("the snapshot's {} would have {} bytes, and the limit is {}", file, text.size(), max_text_bytes);
    entries_[file] = bytes_of(text);
  }

 private:
  /// "checks/1/model/image" is the file results/check-1-model.npy.
  Json image(const Image& values) {
    std::string stem = path_.text("-").erase(std::string_view("check").size(), 1);
    if (stem.ends_with("-image")) stem.erase(stem.rfind('-'));
    std::string file = fmt::format("results/{}.npy", stem);
    entries_[file] = bytes_of(encode_npy(to_array(values)));
    return file;
  }

  Entries& entries_;
  Json* object_ = nullptr;
  Path path_;
};

/// The last axis is the channels, whatever its length.
Image image_in(const Bytes& file, const std::string& name) {
  const ShapedArray array = decode_npy(file, name);
  std::vector<std::int64_t> axes(array.shape.rbegin(), array.shape.rend());
  if (axes.size() < 2 || axes.size() > 4 || array.bytes.size() == 0 || axes[0] > max_struct_numbers)
    throw InputError("{} has the shape ({}), which is no image's", name, fmt::join(array.shape, ", "));
  axes.resize(4, 1);
  return {{array.scalar, static_cast<int>(axes[0])}, {axes[1], axes[2], axes[3]}, array.bytes};
}

class Decoder {
 public:
  /// Not the ordered one, whose objects take quadratic time to fill.
  using Json = nlohmann::json;

  Decoder(Archive& archive, const std::string& name) : archive_(archive), name_(name) {}

  Json parse(const std::string& file) const {
    const std::string_view text = text_of(archive_.read(file, max_text_bytes));
    constexpr int max_depth = 32;
    return Json::parse(
        text,
        [&](int depth, Json::parse_event_t, const Json&) {
          if (depth > max_depth) throw InputError("{} is damaged: {} is nested too deeply", name_, file);
          return true;
        },
        false);
  }

  template <class T>
  void decode_file(const std::string& file, const Json& json, T& value) {
    path_.within(file, [&] {
      require(!json.is_discarded(), "JSON");
      decode(json, value);
    });
  }

  void operator()() const {}
  template <class T, class... More>
  void operator()(const char* name, T& member, More&... more) {
    const Json* const object = object_;
    const auto found = object->find(name);
    if (found != object->end() && !found->is_null()) path_.within(name, [&] { decode(*found, member); });
    object_ = object;
    (*this)(more...);
  }

 private:
  void require(bool holds, std::string_view what) const {
    if (!holds) throw InputError("{} is damaged: {} is not {}", name_, path_.text("/"), what);
  }

  template <class T>
  void decode(const Json& json, T& value) {
    if constexpr (std::is_same_v<T, Image>) {
      require(json.is_string(), "a file's name");
      const auto& file = json.get_ref<const std::string&>();
      value = image_in(archive_.read(file), fmt::format("{}: {:?}", name_, file));
    } else if constexpr (std::is_same_v<T, double>) {
      require(json.is_number() || json == "nan" || json == "inf" || json == "-inf", "a number");
      value = json.is_number() ? json.get<double>() : std::stod(json.get<std::string>());
    } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
      require(json.type() == Json(value).type(), std::is_same_v<T, bool> ? "true or false" : "text");
      json.get_to(value);
    } else if constexpr (std::is_same_v<T, Id> || std::is_integral_v<T>) {
      // Half of an int's range, so that counting from 1 for a message can't overflow.
      require(json.is_number_integer() && (sizeof(T) == 8 || std::abs(json.get<double>()) < 1 << 30),
              "a whole number in range");
      value = static_cast<T>(json.get<std::int64_t>());
    } else if constexpr (std::is_enum_v<T>) {
      const auto words = words_for(value);
      const auto found = std::ranges::find_if(words, [&](const Word<T>& each) { return json == each.word; });
      require(found != words.end(), "a word that this release knows");
      value = found->value;
    } else if constexpr (is_a<T, std::optional>) {
      decode(json, value.emplace());
    } else if constexpr (is_a<T, std::variant>) {
      require(decode_variant(json, value, std::make_index_sequence<std::variant_size_v<T>>()),
              "of a kind that this release knows");
    } else if constexpr (is_a<T, std::vector>) {
      require(json.is_array() && json.size() <= max_list_items, "a list of a sensible length");
      for (const Json& item : json)
        path_.within(std::to_string(value.size() + 1), [&] { decode(item, value.emplace_back()); });
    } else {
      require(json.is_object(), "an object");
      object_ = &json;
      members(*this, value);
      require(is_sound(value), "within its range");
    }
  }

  template <class Variant, std::size_t... indices>
  bool decode_variant(const Json& json, Variant& value, std::index_sequence<indices...> /*all*/) {
    const auto names = alternatives_of(value);
    return (
        (json.contains(names[indices]) && (decode(json[names[indices]], value.template emplace<indices>()), true)) ||
        ...);
  }

  // What the views take for granted in a report of our own.
  static bool is_sound(const auto& /*value*/) { return true; }
  static bool is_sound(const Place& place) { return place.index >= 0; }
  static bool is_sound(const Entry& entry) { return entry.is_list || entry.items.size() == 1; }
  static bool is_sound(const MoveTable& edit) { return edit.before >= 0; }
  static bool is_sound(const SpliceArgument& edit) {
    return edit.item >= 0 && edit.begin >= 0 && edit.begin <= edit.end;
  }
  static bool is_sound(const Attached& attached) { return is_plain_name(attached.name); }
  static bool is_sound(const Extent& size) {
    return std::min({size.width, size.height, size.depth}) >= 1 &&
           static_cast<double>(size.width) * static_cast<double>(size.height) * static_cast<double>(size.depth) <=
               max_texels;
  }
  static bool is_sound(const View& view) {
    const auto moderate = [](double value) { return std::abs(value) <= max_texels; };
    return view.slice >= 0 && view.channel >= -1 && view.wipe >= 0 && view.wipe <= 1 && moderate(view.centre_x) &&
           moderate(view.centre_y) && view.zoom.value_or(1) > 1.0 / max_texels && view.zoom.value_or(1) < 1e5 &&
           std::isfinite(view.white.value_or(1) - view.black.value_or(0));
  }
  static bool is_sound(const CheckResult& check) {
    const int channels = std::max(check.expected.type.channels, 1);
    const auto fits = [&](const Image& image, TexelType type) {
      return image.empty() || (image.size == check.size && image.type == type);
    };
    const auto answer_fits = [&](const Answer& answer) {
      const Comparison& compared = answer.comparison;
      return fits(answer.image,
                  {answer.image.type.scalar, check.expected.empty() ? answer.image.type.channels : channels}) &&
             contains(check.size, compared.worst) && contains(check.size, compared.first_wrong.value_or(Position{}));
    };
    return fits(check.expected, check.expected.type) && fits(check.undefined, {Scalar::u8, 1}) &&
           fits(check.tolerance.per_value, {Scalar::f32, channels}) && answer_fits(check.model) &&
           answer_fits(check.gl) && answer_fits(check.actual());
  }

  Archive& archive_;
  const std::string& name_;
  const Json* object_ = nullptr;
  Path path_;
};

/// The `file` arguments of a text, which may not be a valid scenario to this release.
std::vector<std::string> files_named_in(const std::string& text) {
  std::vector<std::string> files;
  for (const auto& [section, content] : outline_of(text)) {
    for (const OutlineTable& table : content.tables) {
      if (section != Section::let && table.find("file") != nullptr) files.push_back(table.text("file"));
    }
  }
  return files;
}

void read_scenario(Archive& archive, const Manifest& manifest, const std::string& name) {
  Snapshot& snapshot = manifest.snapshot;
  const std::string text(text_of(archive.read("scenario/scenario.toml", max_scenario_bytes)));
  snapshot.scenario = Source{std::filesystem::path(name).filename(), text};
  for (const std::string& each : {text, snapshot.report.possibility_text}) {
    std::vector<std::string> files = manifest.scenario_files;
    try {
      std::ranges::copy(files_named_in(each), std::back_inserter(files));
    } catch (const InputError& error) {
      throw InputError("{} is damaged: its scenario is not TOML: {}", name, error.what());
    }
    const auto outside = std::ranges::find_if_not(files, is_plain_name);
    if (outside != files.end())
      throw InputError("{} is refused: its scenario reads {:?}, which is outside it", name, *outside);
  }
  for (const std::string& file : manifest.scenario_files) snapshot.files[file] = archive.read("scenario/" + file);
}

}  // namespace

Bytes bytes_of(std::string_view text) { return Bytes::copy_of(std::as_bytes(std::span(text))); }
std::string_view text_of(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.span().size()};
}

bool is_plain_name(std::string_view name) {
  constexpr std::size_t max_size = 100;
  return !name.empty() && name.size() <= max_size && name[0] != '.' && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  });
}

Entries encode(const Snapshot& snapshot) {
  Entries entries;
  Snapshot all = snapshot;  // The schema reads and writes through the same references.
  Manifest manifest{all, all.scenario.has_value()};
  if (all.scenario) entries["scenario/scenario.toml"] = bytes_of(all.scenario->text);
  for (const auto& [name, bytes] : all.files) {
    manifest.scenario_files.push_back(name);
    entries["scenario/" + name] = bytes;
  }
  for (const Attachment& each : all.attachments) {
    if (!is_plain_name(each.name)) throw RunError("{:?} is no name for a snapshot's file", each.name);
    manifest.attachments.push_back(
        {each.name, each.about, std::array{"text", "bytes", "image"}.at(each.content.index()), each.own});
    entries["attachments/" + each.name] = std::visit(
        Overloaded{[](const std::string& text) { return bytes_of(text); }, [](const Bytes& bytes) { return bytes; },
                   [](const Image& image) { return bytes_of(encode_npy(to_array(image))); }},
        each.content);
  }
  Encoder encoder(entries);
  Encoder::Json head = {{"format", format_name}, {"version", format_version}};
  head.update(encoder.encode(manifest));
  encoder.add("manifest.json", head);
  encoder.add("result.json", encoder.encode(all.report));
  encoder.add("findings.json", encoder.encode(all.report.findings));
  encoder.add("calls.json", encoder.encode(all.report.calls), true);
  encoder.add("log.json", encoder.encode(all.report.log), true);
  return entries;
}

Snapshot decode(const Bytes& zip, const std::string& name) {
  Archive archive(zip, name, "manifest.json");
  Decoder decoder(archive, name);
  const Decoder::Json head = decoder.parse("manifest.json");
  if (!head.is_object() || !head.contains("format") || head["format"] != format_name || !head.contains("version") ||
      !head["version"].is_number_unsigned() || head["version"] == 0)
    throw InputError("{} is no snapshot, or a damaged one: its manifest.json doesn't give the format and its version",
                     name);
  if (head["version"] > format_version) {
    throw InputError(
        "{} is a snapshot of version {}, and this texscope reads up to version {}; it needs a newer release", name,
        head["version"].get<std::uint64_t>(), format_version);
  }
  Snapshot snapshot;
  Manifest manifest{snapshot};
  decoder.decode_file("manifest.json", head, manifest);
  const auto read_json = [&](const std::string& file, auto& value) {
    decoder.decode_file(file, decoder.parse(file), value);
  };
  read_json("result.json", snapshot.report);
  read_json("findings.json", snapshot.report.findings);
  read_json("calls.json", snapshot.report.calls);
  read_json("log.json", snapshot.report.log);
  if (manifest.has_scenario) read_scenario(archive, manifest, name);
  for (const Attached& each : manifest.attachments) {
    const Bytes bytes = archive.read("attachments/" + each.name);
    Attachment& attachment = snapshot.attachments.emplace_back(Attachment{each.name, each.about, bytes, each.own});
    if (std::ranges::count(manifest.attachments, each.name, &Attached::name) > 1)
      throw InputError("{} is damaged: it lists {} twice", name, each.name);
    if (each.type == "text") attachment.content = std::string(text_of(bytes));
    if (each.type == "image") attachment.content = image_in(bytes, fmt::format("{}: {}", name, each.name));
  }
  return snapshot;
}

Snapshot read(const std::filesystem::path& path) {
  constexpr std::int64_t directory_bytes = 16 << 20;
  return decode(map_file(path, max_snapshot_bytes + directory_bytes), path.string());
}

bool is_snapshot_file(const std::filesystem::path& path) {
  const std::string extension = words::lower(path.extension().string());
  std::error_code counts_as_missing;
  if (!std::filesystem::is_regular_file(path, counts_as_missing)) return extension == ".zip";
  std::string start(4, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return extension == ".zip" || (start == "PK\3\4" && extension != ".npz");
}

std::string title_of(const Snapshot& snapshot) {
  const std::string title =
      snapshot.scenario ? outline_of(snapshot.scenario->text).at(Section::top).tables[0].text("title") : "";
  return title.empty() ? snapshot.name : title;
}

std::string why_not_runnable(const Snapshot& snapshot) {
  if (!snapshot.scenario) return "it holds no scenario";
  // The steps have a flaw of the code mended, and don't say which of their setup was a guess.
  const auto rests_on_code = [](const Finding& finding) {
    return !paste::text_of_fact(finding, paste::line_fact).empty() &&
           (!finding.place || (finding.severity == Severity::note && !finding.fix));
  };
  if (std::ranges::count(snapshot.left_out, pasted_code) > 0 &&
      std::ranges::any_of(snapshot.report.findings, rests_on_code))
    return "its author left out the code that its findings rest on";
  const bool whole = std::ranges::all_of(files_named_in(snapshot.scenario->text),
                                         [&](const std::string& file) { return snapshot.files.contains(file); });
  return whole ? "" : "its author left out files that its scenario needs";
}

}  // namespace texscope::snapshot
