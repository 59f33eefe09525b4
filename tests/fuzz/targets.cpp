// The fuzz targets, and their seeds.
#include "tests/fuzz/targets.hpp"

#include <nlohmann/json.hpp>

#include <set>

#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/explain/words.hpp"
#include "core/expr/affine.hpp"
#include "core/expr/evaluator.hpp"
#include "core/expr/parser.hpp"
#include "core/expr/printer.hpp"
#include "core/io/npy.hpp"
#include "core/io/pictures.hpp"
#include "core/io/text_numbers.hpp"
#include "core/paste/paste.hpp"
#include "core/report/watch_report.hpp"
#include "core/scenario/outline.hpp"
#include "core/snapshot/archive.hpp"
#include "core/snapshot/pages.hpp"
#include "core/solve/diff.hpp"
#include "core/solve/dump.hpp"
#include "core/watch/to_scenario.hpp"

namespace texscope::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using snapshot::bytes_of;
using snapshot::text_of;
using Seeds = std::vector<std::string>;

void must_hold(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

/// For a step that may not refuse what an earlier one made.
template <class Action>
auto unrefused(Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw std::logic_error("texscope refuses what it made itself: "s + error.what());
  }
}

Seeds files_in(const fs::path& folder, std::size_t most_bytes) {
  Seeds seeds;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (fs::file_size(file) <= most_bytes) seeds.emplace_back(text_of(map_file(file)));
  }
  return seeds;
}

/// The values that the built-in scenarios give to these keys.
Seeds values_in_built_ins(const std::set<std::string>& keys) {
  std::set<std::string> values;
  for (const Source& source : built_in_scenarios()) {
    for (const auto& [section, content] : outline_of(source.text)) {
      for (const OutlineTable& table : content.tables) {
        for (const std::string& key : keys) values.insert(table.text(key));
      }
    }
  }
  return {values.begin(), values.end()};
}

/// Every name means something, so that any scenario's expression is a seed.
class AnyName : public Scope {
  std::optional<Symbol> find(const std::string& name) override {
    using enum Type::Class;
    if (name.find('.') != std::string::npos) return Symbol{Type::number(Scalar::u64), 2560};
    if (name.size() == 1) return Symbol{Type::number(Scalar::i32), static_cast<Word>(name[0] - 'a' + 100)};
    if (name.starts_with("tex")) return Symbol{{texture}, to_address({Id{1}, 0})};
    if (name.starts_with("surf")) return Symbol{{surface}, to_address({Id{2}, 0})};
    if (name.starts_with("image")) return Symbol{{data, {Scalar::f32, 4}}};
    if (name.size() > 6) return std::nullopt;
    return Symbol{{pointer, {Scalar::f32, name.size() == 3 ? 1 : 4}}, to_address({Id{3}, 0}), name.size() == 3};
  }
  std::vector<std::string> names() const override { return {"w", "tex", "out"}; }
  std::span<const StructLayout> structs() const override { return structs_; }

  std::vector<StructLayout> structs_ = parse_structs("struct Vertex { float3 position; uchar4 color; };", "fuzz");
};

class WithoutMemory : public Evaluator {
  using Evaluator::Evaluator;
  void reach_out(const Node& /*node*/, Lanes /*lanes*/) override {}
};

Seeds expression_seeds() {
  Seeds seeds = values_in_built_ins({"read", "write", "body", "width_bytes", "bytes", "pitch", "expression", "equals"});
  seeds.emplace_back(
      "float s = 0; for (int i = -1; i <= 1; ++i) { if (x + i < 0) return; s += tex2D<float>(tex, x + i, y) / 3; }"
      "out[y * w + x] = w > 3 ? sqrtf(s) : (short)(w << 2) % 7 + offsetof(Vertex, color) + align_up(w, 0x10u);");
  return seeds;
}

void read_expression(std::string_view input) {
  const ProgramText text{"fuzz", 0, std::string(input)};
  constexpr int lanes = 3;
  Kernel kernel;
  AnyName scope;
  Parser parser(kernel, scope, true);
  try {
    const bool is_body = words::contains(input, ";");
    const Node node = is_body ? Node{} : parser.expression(text);
    if (is_body) parser.statements(text);
    must_hold(words::contains(print_kernel(kernel), fetch_entry), "a kernel has its entry");
    if (!is_body) affine_form(kernel, node);
    for_each_node(kernel.body, [&](const Node& each) { affine_form(kernel, each); });
    if (words::split(input, "for").size() > 2) return;  // Loops in loops may rightly take minutes.
    WithoutMemory evaluator(kernel, lanes);
    evaluator.set_threads({2, 2}, 0, lanes);
    is_body ? evaluator.run_statements(kernel.body, lanes) : evaluator.evaluate(node, {lanes});
  } catch (const ExpressionError& error) {
    must_hold(error.offset >= 0 && error.offset <= std::ssize(input), "an error's place is in the text");
    throw InputError("{}", error.what());
  }
}

Seeds struct_seeds() {
  Seeds seeds = values_in_built_ins({"structs"});
  const std::string compiled = read_text("tests/layout/nvcc_structs.cu", max_struct_source_bytes);
  for (const std::string_view line : words::split(compiled, "\n")) {
    if (line.starts_with("  ")) seeds.emplace_back(line);
  }
  seeds.emplace_back(
      "#define N(a) (a * 2)\n#if defined(N) && N(1) > 1\n#pragma pack(push, 2)\n#else\n#endif\n"
      "namespace n { using F = float; struct A { F f[N(2)]; /* c */ }; }\nstruct B : n::A { char c; };");
  return seeds;
}

void read_structs(std::string_view input) {
  struct_names(input, "fuzz");
  for (const StructLayout& layout : parse_structs(input, "fuzz")) {
    must_hold(layout.size_bytes % layout.align_bytes == 0, "a size is a multiple of the alignment");
    for (const StructLeaf& leaf : layout.leaves) {
      must_hold(leaf.offset_bytes >= 0 && leaf.offset_bytes + size_bytes(leaf.scalar) <= layout.size_bytes,
                "every number lies inside its struct");
    }
  }
}

Seeds source_seeds() { return files_in("tests/paste/snippets", paste::max_pasted_bytes); }

void read_source(std::string_view input) {
  const paste::Pasted pasted = paste::read_pasted(input, "fuzz.cu", input.size() % 2 == 0);
  paste::port_of(pasted);
  unrefused([&] { return parse_scenario({"fuzz", pasted.scenario}); });
}

Seeds npy_seeds() {
  Seeds seeds = {encode_npy({Scalar::u16, {2, 3, 4}, bytes_of(std::string(48, 'a'))})};
  for (const std::string header : {"{'descr': '>f8', 'fortran_order': True, 'shape': (2L, 3L), }",
                                   "{'descr': [('x', '<f4'), ('y', '<f4')], 'fortran_order': False, 'shape': (6,), }",
                                   "{'descr': '<c8', 'fortran_order': True, 'shape': (1, 2, 1, 3), }"}) {
    seeds.push_back("\x93NUMPY\2\0"s + static_cast<char>(header.size()) + "\0\0\0"s + header + std::string(48, 'b'));
  }
  return seeds;
}

void must_fill_its_size(const Image& image) {
  must_hold(!image.empty() && image.bytes.size() == image.size.count() * image.type.bytes(),
            "the values fill the size");
}

void read_npy_file(std::string_view input) {
  const ShapedArray array = decode_npy(bytes_of(input), "fuzz");
  const Image image = to_image(array, "fuzz");
  must_fill_its_size(image);
  must_hold(unrefused([&] { return decode_npy(bytes_of(encode_npy(to_array(image))), "fuzz"); }).bytes == array.bytes,
            "what is written reads the same");
}

Seeds netpbm_seeds() {
  return {"P2\n# grey\n2 2\n65535\n1 2\n3 4\n", "P3 1 1 255 1 2 3\n", "P6\n2 1\n255\r\nabcdef",
          "Pf\n1 2\n-1.0\nabcdefgh"};
}

void read_netpbm(std::string_view input) {
  if (input.size() <= 3) throw InputError("too short to be taken for one");
  must_fill_its_size(decode_netpbm(bytes_of(input), "fuzz"));
}

Seeds number_seeds() {
  return {"Title\nx,y,value\n0,0,1.5\n1,0,2.5e3\n\n0,1,nan\n",
          "a;b\n1,5;2,25\n3,0;-4,125\n",
          "array([[1, 2],\n       [3, 4]], dtype=uint8)\n",
          "out[1].x = 0.5f\nout[0].x = -1.#INF\n",
          "thread 3 read 0.5\nthread 2 read 0x1p-2\n",
          ",0,1\n0,5,6\n1,7,8\n",
          "float4 v[] = {make_float4(1, 2, 3, 4), {5, 6, 7, 8}};  // c\n",
          "1\t2\tok\n3\t4\tok\n"};
}

void read_numbers(std::string_view input) {
  const Image image = parse_numbers(input, "fuzz").image;
  must_fill_its_size(image);
  must_hold(unrefused([&] { return parse_numbers("\ufeff" + std::string(input), "fuzz"); }).image == image,
            "a byte order mark changes nothing");
}

Seeds pair_seeds() {
  Seeds seeds;
  for (const std::string& shapes : {"\1\0\7\5\0\1\0\7\5\0"s, "\11\3\3\3\1\11\3\3\3\1"s, "\3\1\17\3\0\10\0\17\7\0"s}) {
    for (const char* values : {"a", "aab", "the quick brown fox", "0123456789abcdefghijklmnopqrstuvwxyz"})
      seeds.push_back(shapes + values);
  }
  return seeds;
}

/// Five bytes give each image its type and size. One repeats the rest from its start, and the other from its middle.
void read_pair(std::string_view input) {
  constexpr std::size_t shape_bytes = 5;
  if (input.size() <= 2 * shape_bytes) throw InputError("too short for two images");
  const std::string_view values = input.substr(2 * shape_bytes);
  const auto file_of = [&](std::size_t side) {
    const auto number = [&](std::size_t at, int count) {
      return static_cast<unsigned char>(input[side * shape_bytes + at]) % count;
    };
    const Image image = Image::zeroed({static_cast<Scalar>(number(0, 11)), 1 + number(1, 5)},
                                      {1 + number(2, 24), 1 + number(3, 12), 1 + number(4, 3)});
    const std::string_view own = values.substr(side * values.size() / 2, (values.size() + 1) / 2);
    for (std::int64_t i = 0; i < image.bytes.size(); ++i) image.bytes.data()[i] = std::byte(own[i % own.size()]);
    return DataFile{image};
  };
  const DataFile actual = file_of(1);
  const Diff result = diff(file_of(0), actual);
  must_hold(result.verdict == Verdict::fail || result.comparison.equal() || !result.same_shape, "a difference fails");
  must_hold(diff(actual, actual).findings.empty(), "a file equals itself");
  const Image bytes{{Scalar::u8, 1}, {actual.image.bytes.size()}, actual.image.bytes};
  const DumpGuess guess = guess_dump(values.size() % 2 == 0 ? actual : DataFile{bytes, DataFormat::raw});
  unrefused([&] { return read_raw(bytes.bytes, guess.layout); });
}

// A snapshot's files, one after the other, which a mutation can get into as it can't into a zip.
constexpr std::string_view next_file = "\n#FILE ";

Seeds snapshot_seeds() {
  snapshot::Snapshot read = snapshot::read("tests/data/version-1.zip");
  read.attachments = {{"a.txt", "a text", "words"s}, {"b.npy", "an image", read.report.checks.at(0).expected}};
  std::string joined;
  for (const auto& [name, bytes] : encode(read)) joined += fmt::format("{}{}\n{}", next_file, name, text_of(bytes));
  return {joined};
}

void read_snapshot(std::string_view input) {
  snapshot::Entries entries;
  for (const std::string_view file : words::split(input, next_file)) {
    const std::size_t end = file.find('\n');
    const std::string_view name = file.substr(0, end);
    if (end != std::string_view::npos && snapshot::is_plain_name(name.substr(name.find('/') + 1)) &&
        snapshot::is_plain_name(name.substr(0, name.find('/'))))
      entries[std::string(name)] = bytes_of(file.substr(end + 1));
  }
  if (entries.empty()) throw InputError("there is nothing to pack");
  const snapshot::Snapshot read = snapshot::decode(snapshot::pack(entries, false), "fuzz.zip");
  must_hold(!words::contains(terminal_text(read), "\033"), "no text steers the terminal");
  must_hold(Json::accept(to_text(to_json(read))), "the report is JSON");
  unrefused([&] { add_pages(read, entries); });
}

Seeds recording_seeds() {
  constexpr std::size_t most_bytes = 20000;
  Seeds seeds = files_in(fs::read_symlink("/proc/self/exe").replace_filename("watch-recordings"), most_bytes);
  for (std::string& seed : seeds) seed.erase(0, watch::file_signature.size());
  return seeds;
}

void read_records(std::string_view input) {
  watch::Analysis analysis({[](unsigned value) { return fmt::format("{:#x}", value); }, true});
  watch::split_records(input, [&](const watch::Record& record) {
    if (record.head.op != watch::Op::stack) analysis.see(record);
  });
  const watch::Result result = analysis.result();
  report_text(result);
  must_hold(Json::accept(report_json(result)), "the report is JSON");
  to_scenario(result);
}

Seeds scenario_seeds() {
  Seeds seeds;
  for (Source& source : built_in_scenarios()) seeds.push_back(std::move(source.text));
  return seeds;
}

void read_scenario_file(std::string_view input) {
  const Scenario scenario = parse_scenario({"fuzz", std::string(input)});
  needs_trust(scenario);
  if (scenario.steps.empty()) return;
  const std::string edited =
      apply_edits(input, std::array<Edit, 1>{SetArgument{scenario.steps.back().place, entry("thread", "1")}});
  must_hold(unrefused([&] { return parse_scenario({"fuzz", edited}); }).steps.back().text("thread") == "1",
            "an edit takes effect");
}

}  // namespace

bool FuzzTarget::accepts(std::string_view input) const try {
  read(input);
  return true;
} catch (const InputError&) {
  return false;
}

std::span<const FuzzTarget> fuzz_targets() {
  static constexpr auto targets = std::to_array<FuzzTarget>({
      {"expressions", expression_seeds, read_expression},
      {"structs", struct_seeds, read_structs},
      {"source", source_seeds, read_source},
      {"npy", npy_seeds, read_npy_file},
      {"netpbm", netpbm_seeds, read_netpbm},
      {"numbers", number_seeds, read_numbers},
      {"diff", pair_seeds, read_pair},
      {"snapshots", snapshot_seeds, read_snapshot},
      {"recordings", recording_seeds, read_records},
      {"scenarios", scenario_seeds, read_scenario_file},
  });
  return targets;
}

}  // namespace texscope::test
