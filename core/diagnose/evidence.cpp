// Claims from the wrong values, and from arguments that don't fit the rest.
#include "core/diagnose/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/diagnose/fit_fixes.hpp"
#include "core/scenario/spec.hpp"
#include "core/solve/solve.hpp"

namespace texscope {
namespace {

/// What a wrong value of an argument amounts to. One that is too large is refused, and has a claim already.
std::string cause_of_key(const std::string& key) {
  static const std::map<std::string_view, std::string_view> causes = {{"from_pitch", "row-pitch"},
                                                                      {"to_pitch", "row-pitch"},
                                                                      {"pitch_bytes", "row-pitch"},
                                                                      {"from_rows", "slice-pitch"},
                                                                      {"to_rows", "slice-pitch"},
                                                                      {"image_height", "slice-pitch"},
                                                                      {"bytes", "short-range"},
                                                                      {"width_bytes", "short-range"},
                                                                      {"height", "short-range"},
                                                                      {"depth", "short-range"},
                                                                      {"extent", "short-range"},
                                                                      {"size_bytes", "short-range"},
                                                                      {"size", "short-range"},
                                                                      {"count", "short-range"},
                                                                      {"threads", "launch-coverage"},
                                                                      {"grid", "launch-coverage"},
                                                                      {"format", "channel-format"},
                                                                      {"type", "value-type"},
                                                                      {"alignment", "gl-row-alignment"},
                                                                      {"row_length", "gl-row-alignment"},
                                                                      {"stride_bytes", "vertex-layout"},
                                                                      {"components", "vertex-layout"},
                                                                      {"from_at", "offset"},
                                                                      {"to_at", "offset"},
                                                                      {"at", "offset"},
                                                                      {"srgb", "srgb"},
                                                                      {"filter", "setting-ignored"},
                                                                      {"address", "setting-ignored"},
                                                                      {"read_mode", "read-mode"},
                                                                      {"normalized_coords", "coordinate-range"},
                                                                      {"normalized", "value-scale"},
                                                                      {"internal_format", "gl-real-format"}};
  const auto found = causes.find(key);
  return std::string(found == causes.end() ? "unexplained" : found->second);
}

/// These say what the program is given or what it does, not how.
bool states_a_fact(const Table& step, const Parameter& parameter) {
  return step.name.starts_with("host") || step.name == "repeat" || parameter.required() ||
         (parameter.kind != ValueKind::integer && parameter.kind != ValueKind::real &&
          parameter.kind != ValueKind::choice && parameter.kind != ValueKind::boolean &&
          parameter.kind != ValueKind::type) ||
         parameter.key == "enabled" || parameter.key == "block";
}

std::string value_of(const Attempt& attempt, const Place& place) {
  const std::vector<ArgumentValue>& arguments = attempt.trial().trace.arguments;
  const auto found = std::ranges::find(arguments, place, &ArgumentValue::place);
  return found == arguments.end() ? "0" : found->value;
}

/// A suspicion for each other filter and address mode of a texture. The default has been tried as an omission.
void add_other_settings(const Attempt& attempt, const Table& step, std::vector<Claim>& claims) {
  const TableSpec& spec = *find_step_spec(step.name);
  if (spec.find("address") == nullptr) return;
  for (const auto& [key, choice] : {std::pair("filter", "linear"), std::pair("address", "border"),
                                    std::pair("address", "wrap"), std::pair("address", "mirror")}) {
    const Place place = step.place.with(key);
    if (value_of(attempt, place) == choice) continue;
    claims.push_back({.finding = {.id = cause_of_key(key), .place = place},
                      .fixes = {{"", {SetArgument{step.place, entry(key, choice)}}}},
                      .suspicion = true});
  }
}

}  // namespace

std::vector<Finding> shown_by_data(const Attempt& attempt) {
  const Trial& trial = attempt.trial();
  if (!trial.checks_fail()) return {};
  const CheckResult& check = *std::ranges::find(trial.checks, false, &CheckResult::passed);
  const bool right = check.actual().missing.empty() && check.actual().comparison.equal();
  const Answer& wrong = right && !check.gl_added ? check.gl : check.actual();
  std::vector<Finding> findings;
  if (!wrong.image.empty()) findings = solve(check.expected, wrong.image, check.tolerance);
  if (!has_fault(findings)) {
    findings = {{.id = "unexplained",
                 .message = !wrong.missing.empty() ? wrong.missing
                                                   : fmt::format("{} texels of `{}` rest on undefined bytes.",
                                                                 check.undefined_texels, check.resource)}};
  }
  for (Finding& finding : findings) finding.place = check.place;
  return findings;
}

std::vector<Claim> claims_from_data(const Attempt& attempt, std::span<const Finding> shown) {
  std::vector<Claim> claims;
  for (const Finding& finding : shown) {
    const auto rival = std::ranges::find(finding.facts, "also_fits", &Fact::name);
    const auto* also_fits = rival == finding.facts.end() ? nullptr : std::get_if<std::string>(&rival->value);
    for (const Claim& hunch : attempt.claims()) {
      const bool same = hunch.finding.id == finding.id;
      if (!hunch.fixes_for || (!same && (also_fits == nullptr || *also_fits != hunch.finding.id))) continue;
      Claim& claim = claims.emplace_back(hunch);
      claim.fixes = fitted_to(attempt.trial().scenario, hunch.fixes_for(finding));
      if (!same) continue;
      claim.finding.message = fmt::format("{} {}", finding.message, hunch.finding.message);
      claim.finding.facts = finding.facts;
      claim.finding.ruled_out = finding.ruled_out;
    }
  }
  // A change to a step that is there comes before new steps.
  std::ranges::stable_partition(claims, [](const Claim& claim) {
    return !claim.fixes.empty() && !claim.fixes[0].edits.empty() &&
           !std::holds_alternative<InsertTable>(claim.fixes[0].edits[0]);
  });
  return claims;
}

std::vector<Claim> hunches(const Attempt& attempt) {
  std::vector<Claim> claims;
  for (const Claim& hunch : attempt.claims()) {
    if (hunch.fixes_for)
      claims.emplace_back(hunch).fixes = fitted_to(attempt.trial().scenario, hunch.fixes_for(hunch.finding));
  }
  return claims;
}

std::vector<Claim> omissions(const Attempt& attempt) {
  std::vector<Claim> claims;
  for (const Table& step : attempt.trial().scenario.steps) {
    for (const Argument& argument : step.arguments) {
      const Place place = step.place.with(argument.entry.key);
      const Parameter* parameter = find_step_spec(step.name)->find(place.key);
      if (parameter == nullptr || states_a_fact(step, *parameter) ||
          std::ranges::count(attempt.piece_arguments(), place) > 0)
        continue;
      claims.push_back({.finding = {.id = cause_of_key(place.key), .place = place},
                        .fixes = {{"", {RemoveArgument{place}}}},
                        .suspicion = true});
    }
  }
  for (const Table& step : attempt.trial().scenario.steps) add_other_settings(attempt, step, claims);
  // An argument that a rule blames is the likeliest.
  std::ranges::stable_partition(claims, [&](const Claim& claim) {
    return std::ranges::any_of(attempt.claims(), [&](const Claim& other) {
      return attempt.is_fault(other) && other.finding.place == claim.finding.place;
    });
  });
  return claims;
}

void word_omission(const Attempt& before, const Attempt& after, Claim& claim) {
  const Place place = *claim.finding.place;
  const std::string& call = before.trial().scenario.steps[place.index].name;
  const std::string given = value_of(before, place);
  const std::string fitting = value_of(after, place);
  Fix fix{fmt::format("Make `{}` of {} come to {}.", place.key, call, fitting), claim.fixes.front().edits};
  claim.finding.message =
      fmt::format("`{}` of {} is {}, and the result is right with {}.", place.key, call, given, fitting);
  claim.finding.facts = {{"given", given}, {"fitting", fitting}};
  // Where a rule has named the cause, all that was missing is the fix.
  const auto named = std::ranges::find_if(before.claims(), [&](const Claim& other) {
    return before.is_fault(other) && after.count_of(other, before) == 0;
  });
  if (named != before.claims().end()) claim = *named;
  claim.fixes = {std::move(fix)};
}

}  // namespace texscope
