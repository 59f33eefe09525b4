// What the run found: each cause with its numbers, its fix and its page.
#include "app/panels/findings_panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/views/check_sheet.hpp"
#include "app/widgets/controls.hpp"
#include "app/widgets/finding_card.hpp"
#include "app/widgets/frames.hpp"
#include "app/widgets/prose.hpp"
#include "core/inspect/value_text.hpp"
#include "core/report/findings.hpp"
#include "core/session/check_words.hpp"

namespace texscope {
namespace {

void draw_verdict(const Report& report) {
  if (!has_fault(report.findings)) {
    begin_card("verdict", colors::raised);
    const bool passed = report.verdict == Verdict::pass;
    headline(look_of(report.verdict), passed ? "This setup is right" : "Nothing was proven");
    if (passed) wrapped_text("Every check gives the values that were meant.", colors::muted);
    if (!report.remark.empty()) prose(report.remark, colors::muted);
    ImGui::EndChild();
  } else if (!report.remark.empty()) {
    prose(report.remark, colors::muted);
  }
}

}  // namespace

void FindingsPanel::draw() {
  const Report* report = bench_.report();
  ImGui::AlignTextToFramePadding();
  caption("Findings");
  const auto has_edits = [](const Finding& each) { return each.fix && !each.fix->edits.empty(); };
  if (report != nullptr && std::ranges::count_if(report->findings, has_edits) > 1) {
    align_right(button_width("Apply all"));
    if (button("Apply all", "Apply proven fixes until none is left (Ctrl+Shift+Enter)", bench_.up_to_date())) {
      bench_.apply_all_fixes();
    }
  }
  if (std::exchange(opened_count_, bench_.opened_count()) != opened_count_) {
    open_pages_.clear();
    ImGui::SetNextWindowScroll({0, 0});
  }
  if (ImGui::BeginChild("findings")) {
    if (bench_.shows_early_report()) {
      wrapped_text(bench_.running() ? "Looking for the cause..." : "The search for the cause was stopped.",
                   colors::muted);
      draw_checks(*bench_.early_report());
    } else if (report != nullptr) {
      draw_report(*report);
    } else {
      text(bench_.running() ? "Running..." : "The scenario has not run.", colors::muted);
    }
  }
  ImGui::EndChild();
}

void FindingsPanel::draw_report(const Report& report) {
  if (!bench_.up_to_date() && !bench_.running()) wrapped_text("From the last version that ran:", colors::warning);
  draw_verdict(report);
  draw_possibilities(report);
  draw_finding_cards(report.findings, open_pages_,
                     {[this](const Place& place) { place_link(place); }, [this](const Fix& fix) { draw_fix(fix); }});
  draw_checks(report);
  draw_assumed(report);
}

void FindingsPanel::place_link(const Place& place) {
  if (link(to_string(place), "Show this in the setup")) bench_.reveal(place);
}

void FindingsPanel::draw_fix(const Fix& fix) {
  if (primary_button("Apply fix", "Edit the setup, and run it again (Ctrl+Enter)", bench_.up_to_date())) {
    bench_.apply_fix(fix);
  }
  ImGui::SameLine();
  if (button("As code", "Show the fix as a change to the CUDA and GL calls", bench_.up_to_date())) show_fix_(fix);
  const char* proof = fix.proven ? "proven" : "not proven";
  same_line_if_fits(button_width(proof));
  text(proof, fix.proven ? colors::muted : colors::warning);
  tooltip(fix.proven ? "The edited scenario was run: this finding went, and no new one came"
                     : "No run has shown that this alone mends it");
}

void FindingsPanel::draw_possibilities(const Report& report) {
  if (report.possibilities.empty()) return;
  begin_card("possibilities", colors::raised);
  headline(look_of(Severity::note), "What the unknown memory may be");
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(2));
  for (const Possibility& each : report.possibilities) {
    ImGui::PushID(&each);
    icon(each.matches ? Icon::right : Icon::dot, each.matches ? colors::warning : colors::muted);
    ImGui::SameLine();
    ImGui::BeginGroup();
    prose(each.label);
    const UseFont small(Font::regular, 0.94F);
    const std::string outcome = fmt::format("gives {}{}", each.symptom == "correct" ? "the right values" : each.symptom,
                                            each.matches ? ", your symptom" : "");
    text(outcome, each.matches ? colors::warning : colors::muted);
    tooltip(each.cause);
    same_line_if_fits(button_width("Use"));
    if (link("Use", "Make this the scenario's setup") && bench_.up_to_date()) bench_.edit(each.edits);
    ImGui::EndGroup();
    ImGui::PopID();
  }
  ImGui::PopStyleVar();
  ImGui::EndChild();
}

void FindingsPanel::draw_checks(const Report& report) {
  if (!report.checks.empty()) caption("Checks");
  for (int i = 0; i < std::ssize(report.checks); ++i) {
    const CheckResult& check = report.checks[i];
    const Answer& answer = check.actual();
    const Look look = look_of(verdict_of(check));
    ImGui::PushID(i);
    icon(look.icon, look.color);
    ImGui::SameLine();
    ImGui::BeginGroup();
    const std::optional<int> level = level_of(report, check);
    prose(fmt::format("`{}`{} {}", check.resource, level ? fmt::format(" at level {}", *level) : "",
                      verdict_of(check) == Verdict::pass ? "equals " + check.intent : demand_of(check, check.intent)));
    const UseFont small(Font::regular, 0.94F);
    if (!answer.missing.empty()) prose(answer.missing, colors::muted);
    const std::optional<Position> first = answer.comparison.first_wrong;
    if (first && link(fmt::format("{} of {} differ", count_text(answer.comparison.wrong_texels),
                                  count_text(answer.comparison.texels)),
                      "Pin the first wrong texel in the views")) {
      bench_.viewer.select_texel(i, *first);
    }
    if (!first && !check.gl.comparison.equal()) prose("GL shows other values.", colors::muted);
    if (check.undefined_texels > 0)
      prose(fmt::format("{} come from undefined bytes.", count_text(check.undefined_texels)), colors::muted);
    ImGui::EndGroup();
    ImGui::PopID();
  }
}

void FindingsPanel::draw_assumed(const Report& report) {
  const auto count = std::ranges::count_if(report.arguments, &ArgumentValue::assumed);
  if (count == 0 || has_fault(report.findings)) return;
  caption("Assumed");
  wrapped_text("Arguments that were left out took the values that fit. Your code may pass others.", colors::muted);
  if (link(shows_assumed_ ? "Hide them" : fmt::format("List all {}", count), "The arguments that were assumed")) {
    shows_assumed_ = !shows_assumed_;
  }
  for (const ArgumentValue& argument : report.arguments) {
    if (!shows_assumed_ || !argument.assumed) continue;
    place_link(argument.place);
    same_line_if_fits(ImGui::CalcTextSize(argument.value.c_str()).x);
    wrapped_text(argument.value);
  }
}

}  // namespace texscope
