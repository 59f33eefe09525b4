// Transfers that are made in pieces: by the passes of a repeat block, or by several steps between the same storages.
// The rules see one call at a time, and so would fit each piece to all of the data. Here the pieces are judged
// together.
#pragma once

#include "core/diagnose/layout/sizes.hpp"

namespace texscope::layout_rules {

/// One end of a step's transfers.
struct PieceEnd {
  Place pointer;
  Place corner;
  bool by_corner = false;  ///< The position is given by `corner`, not by adding to the pointer.
  Position at;
  std::array<Term, 3> corner_units;  ///< The bytes of one step in its x, y and z.

  Id storage = Id::none;
  Place room;  ///< The argument that gave CUDA's memory its length, or an array its size; otherwise without a key.
  std::string name;
  Content layout;  ///< What the source holds, or what the target has room for.
  std::array<Term, 3> call_strides;
  // These count from the storage's start.
  std::int64_t handle_bytes = 0;
  std::int64_t limit_bytes = 0;
  std::int64_t start_bytes = 0;  ///< In the first pass.
  std::int64_t step_bytes = 0;   ///< From the first pass to the second.
  bool overruns = false;
};

/// The bytes of a row, the rows and the slices.
using PieceSize = std::array<Term, 3>;

/// What one step transfers between two storages, over all its passes.
struct Piece {
  Place step;
  std::int64_t event = 0;  ///< The first.
  std::int64_t frame = 0;  ///< The last.
  std::int64_t passes = 1;
  std::array<PieceEnd, 2> ends;  ///< The source, and the target.
  PieceSize size;
  std::vector<std::string> size_keys;
  Term width_unit = Term::constant(1);
  bool moves = false;      ///< An end's position depends on the pass.
  bool resizes = false;    ///< The size does.
  bool comparable = true;  ///< It ran in every pass, and moves bytes as they are.
};

class Pieces {
 public:
  explicit Pieces(const Scenario& scenario) : scenario_(scenario) {}

  /// The rule that takes note of the transfers. It must not outlive this.
  std::unique_ptr<Rule> recorder();
  /// Replaces the claims that took a piece for the whole, and returns the arguments that place and size the pieces.
  std::vector<Place> revise(std::vector<Claim>& claims) const;

 private:
  class Recorder;

  void note(const Moment& moment, std::int64_t event);

  const Scenario& scenario_;
  std::map<std::tuple<Id, Id, int>, Piece> pieces_;  ///< By source, target and step.
  std::map<std::int64_t, int> steps_of_events_;
};

/// Whether the text of an argument uses `frame`.
bool uses_frame(const std::string& text);
/// Whether it takes less than its source holds.
bool is_part(const Piece& piece);
/// Suspicions of the argument that keeps a step's passes from lying side by side.
std::vector<Claim> claims_on_passes(const Piece& piece, const Scenario& scenario);
/// The same for several steps, given in their order.
std::vector<Claim> claims_on_steps(std::vector<const Piece*> pieces, const Spelling& spelling);
/// A suspicion of the target's allocation, if the piece leaves it and it is too small for the source.
std::optional<Claim> claim_on_room(const Piece& piece);

}  // namespace texscope::layout_rules
