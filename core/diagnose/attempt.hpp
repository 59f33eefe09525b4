// A scenario with some fixes applied and run on the model, and how its steps correspond to the user's own.
#pragma once

#include "core/diagnose/rule.hpp"
#include "core/session/trial.hpp"

namespace texscope {

class Attempt {
 public:
  /// The scenario as it is. `trial` outlives the attempt.
  Attempt(const Trial& trial, const Platform& platform);
  /// `before` with edits. Throws InputError where they don't make a scenario.
  Attempt(const Attempt& before, std::span<const Edit> edits, const Platform& platform);

  const Trial& trial() const { return *trial_; }
  /// All that the rules claimed, whether it counts or not.
  const std::vector<Claim>& claims() const { return claims_; }
  /// Whether the claim stands as an error or a warning, with nothing more to confirm it.
  bool is_fault(const Claim& claim) const;
  int fault_count() const;
  /// The texels that the checks find wrong, missing or undefined.
  std::int64_t wrong_texels() const { return wrong_texels_; }
  /// Whether a check or a call fails.
  bool fails() const { return wrong_texels_ > 0 || first_failure_.has_value(); }
  bool clean() const { return wrong_texels_ == 0 && fault_count() == 0; }
  /// The step of the first call that failed, in the user's scenario.
  const std::optional<Place>& first_failure() const { return first_failure_; }
  bool same_results(const Attempt& other) const;
  /// The arguments that place and size the pieces of a transfer. What would fit the whole doesn't fit them.
  const std::vector<Place>& piece_arguments() const { return piece_arguments_; }

  /// Where a place is in the user's scenario. An added step stands for the one that follows it.
  Place original(Place place) const;
  /// The same for each "step 4" in a sentence.
  std::string renumbered(std::string words) const;
  /// How often this attempt makes a claim that `other` made, at least as surely.
  std::int64_t count_of(const Claim& claim, const Attempt& other) const;
  /// The edits that turn the user's scenario into this one.
  std::vector<Edit> edits_from(const Scenario& original) const;

 private:
  struct Lineage {
    int step = 0;        ///< In the user's scenario.
    bool added = false;  ///< Inserted or moved to stand before that step.
  };

  void judge(const Platform& platform);

  std::unique_ptr<const Trial> own_;
  const Trial* trial_ = nullptr;
  std::vector<Lineage> lineage_;  ///< For each step, and one for the end.
  std::vector<Claim> claims_;
  std::vector<Place> piece_arguments_;
  std::int64_t wrong_texels_ = 0;
  std::optional<Place> first_failure_;
};

}  // namespace texscope
