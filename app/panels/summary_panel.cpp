// The head of the compare area: the verdict, what the scenario is about, and whatever keeps it from running.
#include "app/panels/summary_panel.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/doctor/judgement.hpp"
#include "app/widgets/controls.hpp"
#include "app/widgets/frames.hpp"
#include "app/widgets/prose.hpp"
#include "app/widgets/status.hpp"
#include "app/window/files.hpp"
#include "core/document/own_source.hpp"
#include "core/report/findings.hpp"

namespace texscope {
namespace {

Look state_of(const Workbench& bench) {
  if (bench.shows_snapshot()) return look_of(bench.report()->verdict);
  if (bench.problem() || !bench.awaits_trust().empty()) return {Icon::warning, colors::warning, "Not run"};
  if (bench.early_report() != nullptr) return look_of(bench.early_report()->verdict);
  if (bench.report() != nullptr && (bench.up_to_date() || bench.running())) return look_of(bench.report()->verdict);
  return {Icon::more, colors::muted, bench.running() ? "Running" : "Stopped"};
}

void draw_chip(const Look& look) {
  const UseFont bold(Font::bold);
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const ImVec2 padding = ImGui::GetStyle().FramePadding;
  const float height = ImGui::GetFrameHeight();
  const float width = height + ImGui::CalcTextSize(look.word).x + padding.x * 1.4F;
  ImGui::GetWindowDrawList()->AddRectFilled(at, {at.x + width, at.y + height}, with_alpha(look.color, 0.16F),
                                            height / 2);
  draw_icon(look.icon, {at.x + height * 0.6F, at.y + height / 2}, look.color);
  draw_clipped({at.x + height + px(1), at.y + padding.y}, width, look.word, look.color);
  ImGui::Dummy({width, height});
  tooltip("The verdict. A run passes when its checks do, and no error or warning is found.");
}

void draw_title(Workbench& bench, const std::string& title) {
  constexpr const char* label = "Broken and fixed";
  const bool offers_fixed = bench.first_fix() != nullptr;
  const float width = ImGui::GetContentRegionAvail().x - (offers_fixed ? button_width(label) + px(12) : 0);
  {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float height = ImGui::GetFrameHeight();
    const UseFont bold(Font::bold, 1.1F);
    ImGui::Dummy(
        {draw_clipped({at.x, at.y + (height - ImGui::GetFontSize()) / 2}, width, title, colors::text), height});
    tooltip(title);
  }
  if (!offers_fixed) return;
  align_right(button_width(label));
  constexpr const char* help = "Show the result with the fixes applied beside this one (Ctrl+B)";
  if (bench.shows_fixed() ? toggle_button(label, true, help) : button(label, help))
    bench.show_fixed(!bench.shows_fixed());
}

bool draw_problem(const TextProblem& problem, bool has_earlier_result) {
  bool wanted = false;
  if (problem.line > 0) {
    const std::string place =
        problem.place && problem.place->section != Section::top ? to_string(*problem.place) + ", " : "";
    wanted = link(fmt::format("{}line {}", place, problem.line), "Go to the error");
    ImGui::SameLine();
  }
  prose(problem.message, colors::warning);
  if (has_earlier_result) text("Below is the last result that there was.", colors::muted);
  return wanted;
}

void draw_trust(Workbench& bench) {
  wrapped_text("This scenario has not run, because it needs your consent for:");
  for (const std::string& reason : bench.awaits_trust()) prose("• " + reason, colors::warning);
  if (primary_button("Trust and run", "Its code can read your files. Read it first.")) return bench.trust();
  for (const Table& step : bench.document().scenario()->steps) {
    const std::string key = source_key(step.name);
    if (key.empty() || (step.find(key) == nullptr && step.find("file") == nullptr)) continue;
    const std::string label = fmt::format("Read step {}", step.place.index + 1);
    same_line_if_fits(button_width(label.c_str()));
    if (button(label.c_str(), "Show its code, without running it")) bench.reveal(step.place.with(key));
  }
}

std::string about(const Document& document, std::string_view key) {
  return document.outline() ? document.outline()->at(Section::top).tables[0].text(key) : "";
}

/// A description's single line breaks are the file's, not the reader's.
std::string reflowed(std::string description) {
  std::ranges::replace(description, '\n', ' ');
  return description;
}

}  // namespace

void draw_verdict_line(Workbench& bench) {
  const std::string title = about(bench.document(), "title");
  draw_chip(state_of(bench));
  ImGui::SameLine(0, px(10));
  draw_title(bench, title.empty() ? short_name(bench.document()) : title);
}

bool draw_summary(Workbench& bench) {
  const std::string description = about(bench.document(), "description");
  if (!bench.problem() && bench.awaits_trust().empty() && description.empty()) return false;
  bool wanted = false;
  ImGui::SetNextWindowSizeConstraints({0, 0}, {FLT_MAX, ImGui::GetContentRegionAvail().y * 0.35F});
  if (ImGui::BeginChild("about", {0, 0}, ImGuiChildFlags_AutoResizeY)) {
    if (bench.problem()) {
      wanted = draw_problem(*bench.problem(), bench.report() != nullptr);
    } else if (!bench.awaits_trust().empty() && !(bench.shows_snapshot() && !bench.snapshot_obstacle().empty())) {
      draw_trust(bench);
    } else {
      const UseFont small(Font::regular, 0.94F);
      prose(reflowed(description), colors::muted);
    }
  }
  ImGui::EndChild();
  return wanted;
}

bool GlNotice::draw(const Report& report) {
  const auto notice = desktop_gl_notice(vendor, renderer, report.device, report.device_name);
  if (vendor.empty() || dismissed || !notice) return false;
  begin_card("notice", with_alpha(colors::warning, 0.1F));
  icon(Icon::warning, colors::warning);
  ImGui::SameLine();
  ImGui::BeginGroup();
  prose(*notice);
  const bool wanted = link("Open the doctor", "Test interop in a window, and get the setting that mends it");
  ImGui::SameLine(0, px(14));
  dismissed = link("Dismiss", "Hide this until the next start");
  ImGui::EndGroup();
  ImGui::EndChild();
  return wanted;
}

}  // namespace texscope
