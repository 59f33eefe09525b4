// The data files tool.
#include "app/views/tools/data_tool.hpp"

#include <fmt/format.h>

#include "app/views/inspector_view.hpp"
#include "app/views/tools/dump_form.hpp"
#include "app/views/tools/tool_parts.hpp"
#include "app/widgets/finding_card.hpp"
#include "app/widgets/prose.hpp"
#include "core/inspect/value_text.hpp"
#include "core/io/text_numbers.hpp"

namespace texscope {
namespace {

constexpr std::array<const char*, 2> side_names = {"Expected", "Actual"};

constexpr std::string_view invitation =
    "Drop two files on the window, what you meant and what you got, to compare them and have the cause named. Drop one "
    "to have its type, pitch and stride guessed.\n\ntexscope reads .npy, PNG, JPEG, EXR, PGM, PPM, PFM, raw dumps, and "
    "numbers as text: CSV, printf output or a printed array.";

void tolerance_field(const char* label, double& value, const char* help) {
  form_label(label);
  if (ImGui::InputDouble(fmt::format("##{}", label).c_str(), &value, 0, 0, "%g") &&
      !(value >= 0 && std::isfinite(value)))
    value = 0;
  tooltip(help);
}

}  // namespace

DataTool::Loaded DataTool::load(const Input& input) {
  const std::string name = input.path.empty() ? "pasted numbers" : input.path.filename().string();
  Loaded loaded = or_problem([&] {
    DataFile file = input.path.empty() ? parse_numbers(input.pasted, name) : open_data_file(input.path);
    // The file may be mapped, and the user's program will write it again while it is shown.
    file.image.bytes = Bytes::copy_of(file.image.bytes.span());
    return Loaded{{}, file};
  });
  loaded.name = name;
  return loaded;
}

DataTool::Result DataTool::answer(const Question& question) {
  const auto& [first, second] = question.files;
  if (!second) {
    const Picture picture{{first->name, "", "", read_raw(first->file.image.bytes, question.layout)}};
    return {std::make_shared<const PictureSet>(pictures_of({picture}, {}))};
  }
  DataFile expected = first->file;
  DataFile actual = second->file;
  lay_out_dumps(expected, actual, {question.layout, question.typed});
  std::optional<Tolerance> tolerance;
  if (question.tolerance) tolerance = {(*question.tolerance)[0], (*question.tolerance)[1]};
  Diff result = diff(expected, actual, tolerance);
  const Picture reference{{side_names[0], first->name, "", result.expected}};
  Picture other{{side_names[1], second->name, "", result.actual, result.comparison}, "", true};
  if (!result.same_shape) {
    other.note = "cut or filled to fit";
    other.detail += fmt::format(" holds {}", shape_text(actual.image));
  }
  return {std::make_shared<const PictureSet>(pictures_of({reference, other}, result.tolerance)), result.findings, "",
          result};
}

void DataTool::set_input(int side, std::optional<Input> input) {
  sides_[side].input = input ? std::make_shared<const Input>(std::move(*input)) : nullptr;
  question_ = {.tolerance = question_.tolerance};
  guess_ = nullptr;
  result_ = {};
  stopped_ = false;
  compare_.show(nullptr);
  compare_.reset();
}

void DataTool::open_files(std::span<const std::string> paths) {
  if (paths.size() == 1) return set_input(sides_[0].input ? 1 : 0, Input{paths[0]});
  for (int side = 0; side < std::min<int>(2, static_cast<int>(paths.size())); ++side)
    set_input(side, Input{paths[side]});
}

bool DataTool::take_guess(const std::shared_ptr<const Loaded>& file) {
  const auto guess = guessing_.get(background_, file, false,
                                   [file] { return or_problem([&] { return Guess{guess_dump(file->file)}; }); });
  if (guessing_.key() != file) return false;
  if (std::exchange(guess_, guess) != guess) question_.layout = loosened(guess->guess.layout);
  return true;
}

std::shared_ptr<const DataTool::Result> DataTool::update() {
  std::vector<std::shared_ptr<const Loaded>> files;
  for (Side& side : sides_) {
    side.loaded = nullptr;
    if (!side.input) continue;
    const auto& loaded =
        side.loading.get(background_, side.input, false, [input = side.input] { return load(*input); });
    if (side.loading.key() == side.input) side.loaded = loaded;
    files.push_back(side.loaded);
  }
  for (const std::shared_ptr<const Loaded>& file : files) {
    if (!file) return nullptr;
    if (!file->problem.empty()) return std::make_shared<const Result>(Result{.problem = file->problem});
  }
  if (files.empty() || (files.size() == 1 && !take_guess(files[0]))) return nullptr;
  question_.files = {files[0], files.size() == 2 ? files[1] : nullptr};
  if (stopped_) return nullptr;
  auto result = result_.get(background_, question_, false,
                            [question = question_] { return or_problem([&] { return answer(question); }); });
  if (result && result->pictures != compare_.set()) compare_.show(result->pictures);
  return result;
}

void DataTool::draw(ImRect region) {
  const std::shared_ptr<const Result> result = shown_ = update();
  const Question asked = question_;
  const float side_width = std::min(0.22F * region.GetWidth(), em(22));
  cut_panel(region, ImGuiAxis_X, side_width, "inputs", [&] {
    draw_side(0);
    draw_side(1);
    draw_settings();
  });
  cut_panel(region, ImGuiAxis_X, region.GetWidth() - 1.1F * side_width, "pictures", [&] {
    if (compare_.set()) return compare_.draw(true);
    const char* const doing = stopped_                               ? "The comparison was stopped."
                              : sides_[0].loaded && sides_[1].loaded ? "Comparing, and looking for the cause…"
                                                                     : "Reading…";
    placeholder(result ? result->problem : sides_[0].input || sides_[1].input ? doing : invitation);
  });
  cut_panel(region, ImGuiAxis_Y, 0.66F * region.GetHeight(), "findings", [&] { draw_findings(result.get()); });
  cut_panel(region, ImGuiAxis_Y, 0, "texel", [&] {
    caption("Texel");
    if (compare_.set() && compare_.view().pinned) return draw_pinned_values(compare_);
    placeholder("Click a texel to see its values.");
  });
  dialog_.draw();
  if (question_ != asked || (sides_[0].input && !result && !stopped_)) background_.note_waiting();
}

void DataTool::draw_progress() {
  if (stopped_) {
    stopped_ = !button("Compare", "Compare the two, and look for the cause");
  } else if (result_.key() != question_ && button("Stop", "Give up the search for the cause")) {
    stopped_ = true;
    result_ = {};
    compare_.show(nullptr);
  }
}

void DataTool::draw_side(int index) {
  const Side& side = sides_[index];
  ImGui::PushID(index);
  caption(side_names[index]);
  if (side.loaded) {
    wrapped_text(side.loaded->name);
    const DataFile& file = side.loaded->file;
    const std::string raw = fmt::format("A raw dump of {} B", count_text(file.image.bytes.size()));
    if (side.loaded->problem.empty())
      wrapped_text(file.format == DataFormat::raw ? raw : shape_text(file.image), colors::muted);
  }
  if (button("Open…", fmt::format("{}: choose a file", side_names[index]))) {
    dialog_.open(
        FileDialog::Purpose::open,
        side.input && !side.input->path.empty() ? std::filesystem::absolute(side.input->path).parent_path() : ".",
        [this, index](const std::filesystem::path& path) { set_input(index, Input{path}); });
  }
  ImGui::SameLine();
  if (button("Paste", fmt::format("{}: take numbers from the clipboard", side_names[index]))) {
    const char* clipboard = ImGui::GetClipboardText();
    set_input(index, Input{{}, clipboard == nullptr ? "" : clipboard});
  }
  ImGui::SameLine();
  if (icon_button(Icon::redo, fmt::format("{}: read it again", side_names[index]), side.input != nullptr)) {
    sides_[index].input = std::make_shared<const Input>(*side.input);
  }
  ImGui::SameLine(0, 0);
  if (icon_button(Icon::trash, fmt::format("{}: close it", side_names[index]), side.input != nullptr))
    set_input(index, std::nullopt);
  ImGui::Spacing();
  ImGui::PopID();
}

void DataTool::draw_settings() {
  const auto& [first, second] = question_.files;
  if (first && !second && guess_) {
    caption("Read it as");
    draw_dump_sliders(question_.layout, first->file.image.bytes.size(), guess_->guess.other_pitches_bytes,
                      keys_are_free());
    const RawLayout guessed = loosened(guess_->guess.layout);
    if (button("Back to the guess", "Undo what the sliders changed", question_.layout != guessed))
      question_.layout = guessed;
  }
  if (!second) return;
  if (button("Swap the two", "Make the actual data the expected")) return std::swap(sides_[0], sides_[1]);
  bool own_tolerance = question_.tolerance.has_value();
  if (checkbox("Set the tolerance", own_tolerance,
               "Otherwise integers have to be equal, and floats may differ by their rounding"))
    question_.tolerance = own_tolerance ? std::optional(std::array{0.0, 0.0}) : std::nullopt;
  if (question_.tolerance) {
    tolerance_field("Absolute", (*question_.tolerance)[0], "How far a value may be off");
    tolerance_field("Relative", (*question_.tolerance)[1], "How far a value may be off, times the expected value");
  }
  if (first->file.format != DataFormat::raw && second->file.format != DataFormat::raw) return;
  caption("Read the dump as");
  checkbox("Set the type", question_.typed, "Otherwise it is the other file's, or is guessed");
  if (question_.typed) draw_type_fields(question_.layout.type);
  draw_dump_fields(question_.layout);
}

void DataTool::draw_findings(const Result* result) {
  const bool alone = question_.files[1] == nullptr;
  caption(alone && guess_ ? "Guesses" : "Findings");
  if (!alone) draw_progress();
  if (result == nullptr || stopped_) return;
  const std::vector<Finding>& findings = alone && guess_ ? guess_->guess.findings : result->findings;
  if (alone && guess_ && findings.empty()) {
    wrapped_text(guess_->problem.empty() ? "The file's own shape looks right. Add a second file to compare them."
                                         : guess_->problem,
                 colors::muted);
  } else if (!alone && result->pictures && !has_fault(findings)) {
    verdict_icon(true);
    ImGui::SameLine();
    text("The two match");
  }
  if (!alone) return draw_finding_cards(findings, open_pages_);
  // With nothing to compare with, these describe the dump and blame nothing.
  for (const Finding& finding : findings) {
    ImGui::PushID(&finding);
    begin_card("guess", colors::raised);
    prose(finding.message);
    ImGui::EndChild();
    ImGui::PopID();
  }
}

}  // namespace texscope
