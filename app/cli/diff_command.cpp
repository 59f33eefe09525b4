// `texscope diff`: names the cause of a difference between two data files, or guesses the layout of one.
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <future>

#include "app/cli/commands.hpp"
#include "app/cli/progress.hpp"
#include "app/cli/snapshot_options.hpp"
#include "core/base/error.hpp"
#include "core/report/findings.hpp"
#include "core/solve/diff.hpp"
#include "core/solve/dump.hpp"

namespace texscope {
namespace {

struct DiffFlags {
  std::string expected;
  std::string actual;
  std::optional<double> absolute;
  std::optional<double> relative;
  std::string type;
  std::string size;
  RawLayout layout;
  snapshot::ExportOptions snapshot;
  bool json = false;
};

/// "640x480" or "64x64x16".
void parse_size(const std::string& text, RawLayout& layout) {
  const std::array lengths = {&layout.width, &layout.height, &layout.depth};
  const std::vector<std::string> parts = CLI::detail::split(text, text.find(',') == std::string::npos ? 'x' : ',');
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i >= lengths.size() || !CLI::detail::lexical_cast(parts[i], *lengths[i]) || *lengths[i] <= 0) {
      throw InputError("--size is `{}`; write it like 640, 640x480 or 64x64x16", text);
    }
  }
}

DumpOptions dump_options(const DiffFlags& options) {
  DumpOptions dump{options.layout, !options.type.empty()};
  if (dump.typed) dump.layout.type = parse_raw_type(options.type);
  if (!options.size.empty()) parse_size(options.size, dump.layout);
  return dump;
}

std::optional<Tolerance> tolerance_of(const DiffFlags& options) {
  if (!options.absolute && !options.relative) return std::nullopt;
  Tolerance tolerance{options.absolute.value_or(0), options.relative.value_or(0)};
  if (!(tolerance.absolute >= 0 && tolerance.relative >= 0 && std::isfinite(tolerance.absolute + tolerance.relative))) {
    throw InputError("--atol and --rtol take finite numbers from 0 up");
  }
  return tolerance;
}

Json to_json(const Image& image) {
  return {{"type", name_of(image.type)}, {"size", {image.size.width, image.size.height, image.size.depth}}};
}

std::string summary(const std::string& path, const Image& image) {
  return fmt::format("{}, {} of {}", path, to_string(image.size), name_of(image.type));
}

ExitStatus compare_files(const DiffFlags& options) {
  const std::optional<Tolerance> tolerance = tolerance_of(options);
  const DumpOptions dump = dump_options(options);
  std::optional<Progress> progress("reading the files");
  std::future<DataFile> opening = std::async(std::launch::async, open_data_file, options.actual);
  DataFile expected = open_data_file(options.expected);
  DataFile actual = opening.get();
  if ((dump.typed || dump.layout != RawLayout{}) && expected.format != DataFormat::raw &&
      actual.format != DataFormat::raw) {
    throw InputError("the options for raw dumps don't apply: both files say their own type and size");
  }
  progress->say("comparing, and looking for the cause");
  lay_out_dumps(expected, actual, dump);
  const Diff result = diff(expected, actual, tolerance);
  progress.reset();
  if (options.json) {
    Json report = to_json(result.verdict, "none", result.findings);
    report["expected"] = to_json(expected.image);
    report["actual"] = to_json(actual.image);
    report["tolerance"] = {{"absolute", result.tolerance.absolute}, {"relative", result.tolerance.relative}};
    if (result.same_shape) report["comparison"] = to_json(result.comparison);
    fmt::print("{}", to_text(report));
  } else {
    fmt::print("expected: {}\nactual:   {}\n{}: {}\n{}", summary(options.expected, expected.image),
               summary(options.actual, actual.image), result.verdict == Verdict::pass ? "pass" : "fail",
               result.same_shape ? to_string(result.comparison, result.expected.size) : "the shapes differ",
               to_text(result.findings));
  }
  if (!options.snapshot.path.empty()) write_snapshot(snapshot::draft_of(result), options.snapshot);
  return result.verdict == Verdict::fail ? ExitStatus::fault_found : ExitStatus::ok;
}

void guess_file(const DiffFlags& options) {
  if (!options.snapshot.path.empty()) throw InputError("--snapshot takes two files to compare");
  const DumpOptions dump = dump_options(options);
  std::optional<Progress> progress("guessing the layout");
  DataFile file = open_data_file(options.expected);
  const std::int64_t offset_bytes = dump.layout.offset_bytes;
  if (dump.layout != RawLayout{.type = dump.layout.type, .offset_bytes = offset_bytes}) {
    throw InputError("with one file the layout is guessed, and only --type and --offset can be given");
  }
  if (offset_bytes > 0)
    file.image = read_raw(file.image.bytes, {.type = {file.image.type.scalar, 1}, .offset_bytes = offset_bytes});
  if (dump.typed && file.format != DataFormat::raw) {
    // Pasted values don't say how wide they were in memory.
    Image stored = Image::zeroed({dump.layout.type.scalar, file.image.type.channels}, file.image.size);
    std::vector<double> values(file.image.value_count());
    file.image.load(0, values);
    stored.store(0, values);
    file.image = stored;
  }
  const DumpGuess guess = guess_dump(file, dump.typed ? std::optional(dump.layout.type.scalar) : std::nullopt);
  progress.reset();
  const RawLayout& layout = guess.layout;
  if (!options.json) {
    fmt::print(
        "{}: unchecked, with nothing to compare it with\n{}likeliest layout: --type {} --size {}x{} --stride {} "
        "--pitch {}\n",
        options.expected, to_text(guess.findings), name_of(layout.type), layout.width, layout.height,
        layout.stride_bytes, layout.pitch_bytes);
    return;
  }
  Json report = to_json(Verdict::unchecked, "none", guess.findings);
  report["layout"] = {{"type", name_of(layout.type)},
                      {"size", {layout.width, layout.height, layout.depth}},
                      {"stride_bytes", layout.stride_bytes},
                      {"pitch_bytes", layout.pitch_bytes},
                      {"other_pitches_bytes", guess.other_pitches_bytes}};
  fmt::print("{}", to_text(report));
}

}  // namespace

void add_diff_command(CLI::App& app, ExitStatus& status) {
  const auto options = std::make_shared<DiffFlags>();
  CLI::App* command =
      app.add_subcommand("diff", "Compare two data files and name the cause, or guess the layout of one");
  command
      ->add_option("EXPECTED", options->expected, ".npy, PNG, JPEG, EXR, PGM, PPM, PFM, numbers as text, or a raw dump")
      ->required();
  command->add_option("ACTUAL", options->actual, "Leave out to have the first file's layout guessed");
  command->add_option("--atol", options->absolute, "How far a value may be off");
  command->add_option("--rtol", options->relative, "How far a value may be off, times the expected value");
  command->add_flag("--json", options->json, "Print one JSON document");
  const std::string raw = "Raw dumps";
  command->add_option("--type", options->type, "Such as float4, uchar3, uint16 or RGBA8")->group(raw);
  command->add_option("--size", options->size, "In texels: W, WxH or WxHxD")->group(raw);
  command->add_option("--pitch", options->layout.pitch_bytes, "Bytes from row to row")->group(raw);
  command->add_option("--slice-pitch", options->layout.slice_bytes, "Bytes from slice to slice")->group(raw);
  command->add_option("--stride", options->layout.stride_bytes, "Bytes from texel to texel")->group(raw);
  command->add_option("--offset", options->layout.offset_bytes, "Bytes before the first texel")->group(raw);
  command->add_flag("--big-endian", options->layout.big_endian, "Each value's highest byte comes first")->group(raw);
  add_snapshot_options(*command, options->snapshot);
  command->callback([options, &status, command] {
    // As from a shell's variable that isn't set. Guessing instead would end in status 0.
    if (options->actual.empty() && command->count("ACTUAL") > 0) throw InputError("the second file's name is empty");
    if (options->actual.empty()) return guess_file(*options);
    status = compare_files(*options);
  });
}

}  // namespace texscope
