// Runs a scenario with fixes applied, and relates it to the user's own.
#include "core/diagnose/attempt.hpp"

#include <algorithm>
#include <charconv>

#include "core/diagnose/fit_fixes.hpp"
#include "core/diagnose/layout/pieces.hpp"
#include "core/scenario/spec.hpp"

namespace texscope {
namespace {

std::int64_t wrong_texels_of(const CheckResult& check) {
  if (check.passed) return 0;
  const auto wrong = [&](const Answer& answer) {
    return answer.missing.empty() ? answer.comparison.wrong_texels : check.size.count();
  };
  return std::max<std::int64_t>(
      std::max(wrong(check.actual()), check.undefined_texels) + (check.gl_added ? 0 : wrong(check.gl)), 1);
}

void add_differences(const Table& before, const Table& after, std::vector<Edit>& edits) {
  if (before.name != after.name) edits.emplace_back(SetArgument{before.place, entry("call", after.name)});
  for (const Argument& old : before.arguments) {
    if (after.find(old.entry.key) == nullptr) edits.emplace_back(RemoveArgument{before.place.with(old.entry.key)});
  }
  for (const Argument& now : after.arguments) {
    const Argument* old = before.find(now.entry.key);
    if (old == nullptr || old->entry.items != now.entry.items || old->entry.is_list != now.entry.is_list)
      edits.emplace_back(SetArgument{before.place, now.entry});
  }
}

}  // namespace

Attempt::Attempt(const Trial& trial, const Platform& platform) : trial_(&trial) {
  for (int step = 0; step <= std::ssize(trial.scenario.steps); ++step) lineage_.push_back({step});
  judge(platform);
}

Attempt::Attempt(const Attempt& before, std::span<const Edit> edits, const Platform& platform) {
  Source source = before.trial().scenario.source;
  source.text = apply_edits(source.text, edits);
  own_ = std::make_unique<const Trial>(run_on_model(std::move(source), platform));
  trial_ = own_.get();
  const int end = static_cast<int>(before.lineage_.size()) - 1;
  for (int step = 0; step <= end; ++step) {
    const Place here{Section::step, step};
    bool stays = true;
    for (const Edit& edit : edits) {
      const auto* insert = std::get_if<InsertTable>(&edit);
      const auto* move = std::get_if<MoveTable>(&edit);
      const auto* remove = std::get_if<RemoveTable>(&edit);
      if ((insert != nullptr && insert->before.section == Section::step &&
           std::min(insert->before.index, end) == step) ||
          (move != nullptr && std::min(move->before, end) == step)) {
        lineage_.push_back({before.lineage_[step].step, true});
      }
      if ((remove != nullptr && remove->table.with("") == here) ||
          (move != nullptr && !move->keep_original && move->table.with("") == here)) {
        stays = false;
      }
    }
    if (stays) lineage_.push_back(before.lineage_[step]);
  }
  judge(platform);
}

void Attempt::judge(const Platform& platform) {
  layout_rules::Pieces pieces(trial_->scenario);
  Rules rules = all_rules();
  rules.push_back(pieces.recorder());
  Watcher watcher(std::move(rules), platform.limits, Spelling(trial_->scenario));
  for (const Event& event : trial_->trace.events) {
    watcher.see(event);
    if (!event.added && !event.outcome.ok() && !first_failure_) first_failure_ = original(event.origin);
  }
  claims_ = watcher.claims();
  piece_arguments_ = pieces.revise(claims_);
  for (Claim& claim : claims_) claim.fixes = fitted_to(trial_->scenario, claim.fixes);
  for (const CheckResult& check : trial_->checks) wrong_texels_ += trial_->needs_gpu ? 0 : wrong_texels_of(check);
}

bool Attempt::is_fault(const Claim& claim) const {
  const bool passes = !fails() && checks_the_result(trial_->scenario) && !trial_->needs_gpu;
  return claim.finding.severity != Severity::note && !claim.suspicion && !(claim.presumed && passes);
}

int Attempt::fault_count() const {
  return static_cast<int>(std::ranges::count_if(claims_, [&](const Claim& claim) { return is_fault(claim); }));
}

bool Attempt::same_results(const Attempt& other) const {
  return wrong_texels_ == other.wrong_texels_ && first_failure_ == other.first_failure_ &&
         std::ranges::equal(trial_->checks, other.trial_->checks, [](const CheckResult& a, const CheckResult& b) {
           return a.model.image.bytes == b.model.image.bytes && (a.gl_added || a.gl.image.bytes == b.gl.image.bytes);
         });
}

Place Attempt::original(Place place) const {
  if (place.section != Section::step || place.index >= std::ssize(lineage_)) return place;
  place.index = std::min(lineage_[place.index].step, std::max(lineage_.back().step - 1, 0));
  return place;
}

std::string Attempt::renumbered(std::string words) const {
  constexpr std::string_view lead = "tep ";
  for (std::size_t at = 0; (at = words.find(lead, at)) != std::string::npos;) {
    at += lead.size();
    int number = 0;
    const char* const digits = words.data() + at;
    const char* const end = std::from_chars(digits, words.data() + words.size(), number).ptr;
    if (number > 0) words.replace(at, end - digits, std::to_string(original({Section::step, number - 1}).index + 1));
  }
  return words;
}

std::int64_t Attempt::count_of(const Claim& claim, const Attempt& other) const {
  const Place place = other.original(claim.finding.place.value_or(Place{}));
  std::int64_t count = 0;
  for (const Claim& own : claims_) {
    if (own.finding.id == claim.finding.id && original(own.finding.place.value_or(Place{})) == place &&
        (claim.suspicion || !own.suspicion)) {
      count += own.finding.count;
    }
  }
  return count;
}

std::vector<Edit> Attempt::edits_from(const Scenario& original) const {
  std::vector<Edit> edits;
  std::vector<bool> kept(original.steps.size());
  for (const Table& step : trial_->scenario.steps) {
    const Lineage& from = lineage_[step.place.index];
    if (!from.added) {
      kept[from.step] = true;
      add_differences(original.steps[from.step], step, edits);
      continue;
    }
    InsertTable insert{{Section::step, from.step}, {entry("call", step.name)}};
    for (const Argument& argument : step.arguments) insert.entries.push_back(argument.entry);
    edits.emplace_back(std::move(insert));
  }
  for (const Table& step : original.steps) {
    if (!kept[step.place.index]) edits.emplace_back(RemoveTable{step.place});
  }
  return edits;
}

}  // namespace texscope
