// Decides whether a prediction reproduces the actual data, and whether that could be chance.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/solve/view.hpp"

namespace texscope::solver {

class Judge {
 public:
  /// Picks the probes: all of small data, and of large data an even spread and places where the two sides differ.
  Judge(View expected, View actual);

  /// The most telling first.
  std::span<const Index> probes() const { return probes_; }

  /// The share of the data that the prediction accounts for. Empty if a probe contradicts it, or if it leaves so much
  /// open that the rest may agree by chance. `only_bounds` is for one that just says where the data stops being right.
  std::optional<double> weigh(const View& predicted, int causes, bool only_bounds) const;

  /// Checks every value. Places that contradict the prediction become probes, so that its likes fail early.
  bool verify(const View& predicted);

 private:
  struct Probe {
    double actual = 0;
    double expected = 0;    ///< Unknown where the shapes differ.
    bool wrong = false;     ///< The expected value differs.
    bool by_wrong = false;  ///< Here or at the texel before.
    /// 1 where the value is new, less where it only repeats an edge of the row above, and 0 within a flat run.
    double novelty = 0;
    double step = 0;  ///< From the texel before.
  };

  /// What a prediction says beyond "they are equal", at the probes that it doesn't leave open.
  struct Gain {
    double plain_error = 0;  ///< Of the expected data, summed.
    double own_error = 0;    ///< Of the prediction, where only its wider slack admits the value.
    bool any = false;        ///< It comes nearer to some wrong value than the expected one is.
    bool varied = false;     ///< Those values are not all one texel.
  };

  void add_probes(std::span<const Index> places);
  Gain gain_of(std::span<const double> predicted) const;
  /// Whether right values lie between the wrong ones.
  bool damage_recurs() const;

  View expected_;
  View actual_;
  std::vector<Index> probes_;
  std::vector<Probe> facts_;
  double bits_per_value_ = 0;  ///< How surprising it is that a varied value is predicted.
  double max_slack_ = 0;
};

}  // namespace texscope::solver
