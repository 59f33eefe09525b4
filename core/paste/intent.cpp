// Follows the data through the steps, and checks it where it ends up.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/events/gl_formats.hpp"
#include "core/events/regions.hpp"
#include "core/explain/words.hpp"
#include "core/paste/calls.hpp"
#include "core/paste/holdings.hpp"

namespace texscope::paste {
namespace {

using Texts = std::vector<std::string>;

class DataFlow {
 public:
  explicit DataFlow(Plan& plan) : plan_(plan), sketch_(plan.sketch) {
    for (const DraftStep& step : sketch_.steps) {
      const std::vector<int> blocks = blocks_of(step);
      fetched_.insert(blocks.begin(), blocks.end());
      shows_kernel_ |= step.call == "fetch" || step.call == "kernel";
    }
    for (const auto& [block, shape] : plan.shapes) {
      if (!shape.data.empty() && sketch_.blocks[block].kind == Kind::host) holdings_[block] = holding_of(shape);
    }
  }

  void follow() {
    for (std::size_t index = 0; index < sketch_.steps.size(); ++index) {
      DraftStep& step = sketch_.steps[index];
      if (step.call == "repeat") open_loop(index);
      if (winds_down(sketch_, step) || step.call == "end") probe_unread();
      if (step.call == "end") close_loop();
      if (step.call == "fetch" || step.call == "kernel") launch(step);
      if (step.call != "fetch" && (step.find("from") != nullptr || step.find("to") != nullptr)) copy(step);
      if (step.call == "glDrawArrays") draw_vertices(step);
      if (step.find("target") != nullptr && step.call == "draw") holdings_.erase(step.item("target").block);
      if (step.find("source") != nullptr && step.call != "kernel") textures_.push_back(step.item("name").block);
      steps_.push_back(step);
    }
    probe_unread();
    sketch_.steps = std::move(steps_);
  }

  void add_checks() {
    constexpr std::size_t most = 4;
    for (const auto& [block, holding] : holdings_) {
      const Block& storage = sketch_.blocks[block];
      const bool is_upload = !holding.result && storage.kind != Kind::host && !storage.given;
      const bool readable = holding.packed && storage.kind != Kind::mipmapped_array;
      if (holding.passed_on || !readable || plan_.checks.size() >= most || (!holding.result && !is_upload)) continue;
      const bool is_probe = probes_.contains(block);
      const bool partial = (asks_ && (is_probe || is_upload)) || (is_upload && shows_kernel_);
      add_check(block, holding, partial,
                is_probe ? fmt::format("a fetch of texscope's own at each texel of `{}`", probes_.at(block))
                         : "`" + storage.spelling + "`");
    }
    if (!checks_result_ && !asks_)
      sketch_.remark(Remark::What::question, 0, "Nothing in the code says what should come out");
  }

 private:
  /// The blocks that a launch is given.
  static std::vector<int> blocks_of(const DraftStep& step) {
    std::vector<int> blocks = step.blocks;
    for (const char* key : {"reads", "writes"}) {
      for (std::size_t i = 0; step.item(key, i).block >= 0; ++i) blocks.push_back(step.item(key, i).block);
    }
    return blocks;
  }

  static std::string channel_of(const std::string& data, std::size_t axes, int channels, int channel) {
    return fmt::format("{}({}){}", data, std::string_view("x, y, z").substr(0, 3 * axes - 2),
                       channels == 1   ? ""
                       : channels <= 4 ? std::string{'.', "xyzw"[channel]}
                                       : fmt::format(".c{}", channel));
  }

  Holding holding_of(const Shape& shape) const {
    Holding made{{}, shape.sides, shape.texel};
    const int channels = plan_.numbers_of(shape.texel).channels;
    for (int c = 0; c < std::min(channels, 256); ++c)
      made.channels.push_back(channel_of(shape.data, shape.sides.size(), channels, c));
    return made;
  }

  void open_loop(std::size_t index) {
    last_frame_ = grouped(combined(sketch_.steps[index].item("count").text, "-", "1"));
    for (; sketch_.steps[index].call != "end"; ++index) {
      const DraftStep& step = sketch_.steps[index];
      if (step.item("to").block >= 0) loop_writes_.insert(sketch_.storage_of(step.item("to").block));
      for (const int block : step.written) loop_writes_.insert(sketch_.storage_of(block));
    }
  }

  void close_loop() {
    loop_writes_.clear();
    for (auto& [block, holding] : holdings_) {
      for (std::string& channel : holding.channels) channel = renamed(channel, {{"frame", last_frame_}});
    }
  }

  /// A grid that falls short of the texels runs the same threads if the step is bounded by those, and then has a fix.
  void bound_short_grid(DraftStep& step, const Texts& sides) const {
    const Texts threads = texts_of(*step.find("threads"));
    const auto whole = [&](const std::string& text) { return sketch_.numbers.whole(text); };
    if (!step.guarded && plan_.count_of(threads) < plan_.count_of(sides) &&
        std::ranges::equal(threads, sides, std::less_equal(), whole, whole))
      step.set_texts("threads", sides);
  }

  void launch(DraftStep& step) {
    constexpr int most_launches = 64;
    // What a loop reads before it writes it again builds up from pass to pass.
    const bool builds_up =
        std::ranges::any_of(step.read, [&](int block) { return loop_writes_.contains(sketch_.storage_of(block)); });
    std::optional<Holdings> results;
    if (step.call == "fetch" && !builds_up && step.find("enabled") == nullptr && ++launches_ <= most_launches)
      results = plain_results(plan_, step, holdings_);
    for (const int block : blocks_of(step)) {
      const auto is_its_storage = [&](int other) { return sketch_.storage_of(other) == sketch_.storage_of(block); };
      if (!results && sketch_.blocks[block].kind == Kind::texture && std::ranges::none_of(step.written, is_its_storage))
        probe(block);
    }
    std::vector<int> written = step.written;
    for (std::size_t i = 0; step.item("writes", i).block >= 0; ++i) written.push_back(step.item("writes", i).block);
    for (const int block : written) {
      const int storage = sketch_.storage_of(block);
      holdings_.erase(storage);
      loop_writes_.erase(storage);
      const std::string& format = sketch_.blocks[storage].format;
      const bool is_image = sketch_.blocks[block].kind == Kind::surface;
      if (results && (!is_image || format.empty() || format == results->at(storage).texel))
        holdings_[storage] = results->at(storage);
    }
    if (results) return bound_short_grid(step, results->begin()->second.sides);
    asks_ = true;
    sketch_.remark(Remark::What::question, step.at.line,
                   written.empty()
                       ? "What should this launch read?"
                       : fmt::format("What should `{}` hold after this launch?", sketch_.blocks[written[0]].spelling));
  }

  /// Whether all of what the source holds is meant to arrive, and to mean the same there.
  bool arrives(const DraftStep& step, Holding& holding, int storage) {
    const Block& to = sketch_.blocks[storage];
    const TexelType type = plan_.numbers_of(holding.texel);
    const std::int64_t texel_bytes = plan_.bytes_of(holding.texel);
    const std::int64_t bytes = capped_product({plan_.count_of(holding.sides), texel_bytes});
    if (step.item("format").text.starts_with("GL_BGR") || sketch_.numbers.whole(step.item("level").text) != 0)
      return false;
    const std::int64_t copied_bytes = step.find("bytes") != nullptr
                                          ? sketch_.numbers.whole(step.item("bytes").text)
                                          : plan_.count_of({step.item("width_bytes").text, step.item("height").text});
    const bool in_parts =
        to.in_parts || (step.item("from").block >= 0 && sketch_.blocks[step.item("from").block].in_parts);
    if (in_parts && copied_bytes < bytes) return false;
    if (to.kind == Kind::array || to.kind == Kind::gl_texture) {
      const std::optional<TexelType> format = parse_texel_type(to.format);
      if (format && *format != type &&
          (to.kind == Kind::gl_texture ? format->scalar != type.scalar || format->channels < type.channels
                                       : format->bytes() == texel_bytes))
        return false;
      const Texts& sides = to.sides.empty() ? holding.sides : to.sides[0].texts;
      const auto whole = [&](const std::string& side) { return sketch_.numbers.whole(side); };
      holding.packed = true;
      return to.given || std::ranges::equal(sides, holding.sides, {}, whole, whole);
    }
    // A copy that just fills pitched memory may take a part of its source.
    const DraftStep& made = maker_of(sketch_, storage);
    const bool fills = plan_.count_of({made.item("width_bytes").text, made.item("height").text}) == copied_bytes;
    const std::int64_t room_bytes =
        to.bytes.empty() && fills && copied_bytes < bytes ? copied_bytes : sketch_.numbers.whole(to.bytes);
    if (step.find("bytes") == nullptr || step.call.ends_with("Array")) holding.packed = room_bytes <= bytes;
    if (room_bytes > 0 && room_bytes < bytes)
      return std::ranges::count(std::array<std::int64_t, 3>{texel_bytes, size_bytes(type.scalar), type.channels},
                                bytes / room_bytes) > 0 &&
             bytes % room_bytes == 0;
    return true;
  }

  void copy(const DraftStep& step) {
    const Item& to = step.item(step.find("to") != nullptr        ? "to"
                               : step.find("texture") != nullptr ? "texture"
                                                                 : "name");
    const Item& from = step.item(step.find("from") != nullptr ? "from" : "texture");
    if (to.block < 0) return;
    const int storage = sketch_.storage_of(to.block);
    loop_writes_.erase(storage);
    if (from.block < 0 && !from.text.empty()) {
      holdings_[storage] = holding_of(plan_.shape_of(storage));
      return;
    }
    const auto source = from.block < 0 ? holdings_.end() : holdings_.find(sketch_.storage_of(from.block));
    const auto is_whole = [&](const Item& side) {
      const DraftStep& maker = maker_of(sketch_, side.block);
      return side.text == sketch_.blocks[side.block].name && sketch_.numbers.whole(maker.item("level").text) == 0 &&
             sketch_.numbers.whole(maker.item("layer").text) == 0;
    };
    std::optional<Holding> moved;
    if (source != holdings_.end() && is_whole(from) && is_whole(to) && !step.find("from_at") && !step.find("to_at") &&
        !step.find("at") && !step.find("enabled"))
      moved = source->second;
    if (moved && !arrives(step, *moved, storage)) moved.reset();
    if (!moved) return static_cast<void>(holdings_.erase(storage));
    source->second.passed_on = true;
    moved->passed_on = false;
    moved->result |= sketch_.blocks[storage].kind == Kind::host;
    moved->line = step.at.line;
    holdings_[storage] = *moved;
  }

  /// With a vertex for each element of a buffer, the attribute at its start should get that element's first channels.
  void draw_vertices(const DraftStep& step) {
    const Item& vertices = step.item("vertices");
    const auto source = holdings_.find(vertices.block);
    const std::int64_t components = sketch_.numbers.whole(step.item("components").text);
    const std::optional<TexelType> type =
        source == holdings_.end() ? std::nullopt : parse_texel_type(source->second.texel);
    if (!type || type->scalar != Scalar::f32 || step.item("type").text != "GL_FLOAT" || components < 1 ||
        components > type->channels || vertices.text != sketch_.blocks[vertices.block].name ||
        sketch_.numbers.whole(step.item("count").text) != plan_.count_of(source->second.sides))
      return;
    Holding& drawn = holdings_[step.item("name").block] = source->second;
    drawn.channels.resize(components);
    drawn.texel = name_of(TexelType{Scalar::f32, static_cast<int>(components)});
    drawn.result = true;
    drawn.line = step.at.line;
  }

  /// Reads every texel of a texture into new memory, which should then equal the data.
  void probe(int texture) {
    const auto source = holdings_.find(sketch_.storage_of(texture));
    const DraftStep& made = maker_of(sketch_, texture);
    if (!probed_.insert(texture).second || source == holdings_.end() || source->second.sides.size() > 3) return;
    const Block& storage = sketch_.blocks[source->first];
    const Texts& sides = source->second.sides;
    const std::optional<TexelType> held = parse_texel_type(source->second.texel);
    const bool is_image = storage.kind == Kind::array || storage.kind == Kind::gl_texture;
    const std::string& format = made.find("format") != nullptr ? made.item("format").text
                                : is_image                     ? storage.format
                                                               : source->second.texel;
    const bool is_linear = !is_image && made.find("size") == nullptr;
    if (storage.given || !held || format != source->second.texel || held->channels == 3 ||
        size_bytes(held->scalar) > 4 || words::contains(made.item("source").text, "+"))
      return;
    const bool gives_floats = is_float(held->scalar) || made.item("read_mode").text == "normalized";
    const std::string type = name_of(TexelType{gives_floats ? Scalar::f32 : held->scalar, held->channels});
    const std::string index =
        sides.size() == 1
            ? "x"
            : combined(product({sides.size() == 2 ? "y" : combined(product({"z", sides[1]}), "+", "y"), sides[0]}), "+",
                       "x");
    const DraftArgument* flags = maker_of(sketch_, source->first).find("flags");
    const auto has_flag = [&](const char* flag) {
      return flags != nullptr && std::ranges::count(flags->items, flag, &Item::text) > 0;
    };
    const bool layered = has_flag("layered");
    if (has_flag("cubemap") || (layered && sides.size() < 3) || (made.find("size") != nullptr && sides.size() != 2))
      return;
    Texts operands;
    for (std::size_t axis = 0; axis < sides.size(); ++axis) {
      const std::string centre = fmt::format("{} + 0.5f", "xyz"[axis]);
      operands.push_back(layered && axis == 2                            ? "z"
                         : made.item("normalized_coords").text == "true" ? combined(centre, "/", sides[axis])
                                                                         : centre);
    }
    const std::string function = is_linear ? "tex1Dfetch"
                                 : layered ? "tex2DLayered"
                                           : fmt::format("tex{}D", sides.size());
    const int memory = sketch_.add_block(sketch_.blocks[texture].name + "_probe", Kind::memory, {type});
    const std::string& name = sketch_.blocks[memory].name;
    DraftStep fetch{"fetch"};
    fetch.guarded = true;
    fetch.set_texts("threads", sides)
        .set_text("body",
                  fmt::format("{}[{}] = {}<{}>({}, {});", name, index, function, type, sketch_.blocks[texture].name,
                              is_linear ? index : fmt::to_string(fmt::join(operands, ", "))));
    sketch_.blocks[memory].given = true;
    const std::optional<Holdings> results = plain_results(plan_, fetch, holdings_);
    if (!results) return;
    steps_.emplace_back(DraftStep{"cudaMalloc"})
        .set("name", Item{name, {}, "", memory})
        .set_text("type", type)
        .set_text("bytes", product({product(sides), "sizeof(" + type + ")"}));
    steps_.push_back(std::move(fetch));
    holdings_[memory] = results->at(memory);
    holdings_[memory].line = made.at.line;
    probes_[memory] = sketch_.blocks[texture].spelling;
  }

  void probe_unread() {
    for (const int texture : std::exchange(textures_, {})) {
      if (!fetched_.contains(texture)) probe(texture);
    }
  }

  /// The data set and the fields of it that the holding is, unchanged.
  bool equals_data(const Holding& holding, DraftStep& check) const {
    for (const DraftStep& data : plan_.data) {
      const Shape shape{texts_of(*data.find("size")), data.item("texel").text, data.call};
      const Texts all = holding_of(shape).channels;
      const StructLayout* record = sketch_.layout_of(shape.texel);
      Texts fields;
      for (const std::string& channel : holding.channels) {
        const std::size_t index = std::ranges::find(all, channel) - all.begin();
        if (index < all.size())
          fields.push_back(record != nullptr ? record->leaves[index].path : std::string(1, "xyzw"[index]));
      }
      if (fields.size() != holding.channels.size() || plan_.count_of(shape.sides) != plan_.count_of(holding.sides))
        continue;
      check.set_text("equals", data.call).set_texts("fields", all == holding.channels ? Texts() : fields);
      return true;
    }
    return false;
  }

  static Texts texts_of(const DraftArgument& argument) {
    Texts texts;
    for (const Item& item : argument.items) texts.push_back(item.text);
    return texts;
  }

  /// A GL object that is still mapped at the end is read through CUDA.
  int reader_of(int storage) const {
    int mapped = storage;
    for (const DraftStep& step : sketch_.steps) {
      const int made = step.item("name").block;
      if (made >= 0 && words::contains(step.call, "Map") && sketch_.storage_of(made) == storage) mapped = made;
      const int unmapped = std::max(step.item("resource").block, step.item("object").block);
      if (words::contains(step.call, "Unmap") && sketch_.storage_of(unmapped) == storage) mapped = storage;
    }
    return mapped;
  }

  void add_check(int storage, const Holding& holding, bool partial, const std::string& subject) {
    DraftStep check{"check", {holding.line}};
    const bool is_struct = sketch_.layout_of(holding.texel) != nullptr;
    check.set("read", sketch_.item(Sketch::pointer_to(reader_of(storage), {})));
    if (!equals_data(holding, check)) {
      const TexelType type{is_float(plan_.numbers_of(holding.texel).scalar) ? Scalar::f32 : Scalar::f64,
                           static_cast<int>(holding.channels.size())};
      const std::string formula = type.channels == 1
                                      ? holding.channels[0]
                                      : fmt::format("make_{}({})", name_of(type), fmt::join(holding.channels, ", "));
      if (words::contains(formula, ").c")) return;
      check.set_text("equals", formula).set_texts("size", holding.sides);
    }
    // Padding between a struct's fields is nothing that a check can read past.
    if (is_struct && plan_.bytes_of(holding.texel) != plan_.numbers_of(holding.texel).bytes()) return;
    if (!is_struct) check.set_text("texel", holding.texel);
    if (holding.tolerance > 0) check.set_text("atol", fmt::to_string(holding.tolerance));
    if (partial) check.set_text("partial", "true");
    checks_result_ |= !partial;
    const bool is_data = check.find("size") == nullptr;
    sketch_.remark(
        Remark::What::checked, holding.line,
        fmt::format("{} should {}", subject,
                    is_data ? fmt::format("equal `{}`", renamed(check.item("equals").text, sketch_.spellings))
                            : "be the kernel's own arithmetic, texel for texel"));
    plan_.checks.push_back(std::move(check));
  }

  Plan& plan_;
  Sketch& sketch_;
  Holdings holdings_;
  std::vector<DraftStep> steps_;
  std::set<int> fetched_;
  std::vector<int> textures_;  ///< Made since the last probes.
  std::set<int> probed_;
  std::map<int, std::string> probes_;  ///< The texture behind each probe's memory.
  std::set<int> loop_writes_;          ///< What the open loop has yet to write in this pass.
  std::string last_frame_;
  int launches_ = 0;
  bool shows_kernel_ = false;
  bool asks_ = false;
  bool checks_result_ = false;
};

}  // namespace

void add_plain_checks(Plan& plan) {
  DataFlow flow(plan);
  flow.follow();
  flow.add_checks();
}

}  // namespace texscope::paste
