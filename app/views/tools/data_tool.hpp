// Compares two data files and names the cause; or, given one, guesses its layout and lets sliders correct it.
#pragma once

#include <set>

#include "app/views/compare_view.hpp"
#include "app/widgets/file_dialog.hpp"
#include "core/solve/diff.hpp"
#include "core/solve/dump.hpp"

namespace texscope {

class DataTool {
 public:
  explicit DataTool(Background& background) : background_(background), compare_(background) {}

  /// Two replace both sides. One fills the side that is free, or else replaces the actual one.
  void open_files(std::span<const std::string> paths);
  void draw(ImRect region);
  /// Of the two files as they were last drawn, or null.
  const Diff* shown_diff() const { return shown_ && shown_->diff ? &*shown_->diff : nullptr; }
  std::string shown_problem() const { return shown_ ? shown_->problem : ""; }

 private:
  struct Input {
    std::filesystem::path path;  ///< Empty for pasted numbers.
    std::string pasted;
  };

  struct Loaded {
    std::string name;
    DataFile file;
    std::string problem;
  };

  struct Side {
    std::shared_ptr<const Input> input;
    Latest<std::shared_ptr<const Input>, Loaded> loading;
    std::shared_ptr<const Loaded> loaded;  ///< Null until this input is.
  };

  struct Guess {
    DumpGuess guess;
    std::string problem;
  };

  struct Result {
    std::shared_ptr<const PictureSet> pictures;
    std::vector<Finding> findings;
    std::string problem;
    std::optional<Diff> diff;
  };

  /// All that a result depends on.
  struct Question {
    std::array<std::shared_ptr<const Loaded>, 2> files;  ///< For a dump alone, the second is null.
    RawLayout layout;
    bool typed = false;
    std::optional<std::array<double, 2>> tolerance;  ///< Absolute and relative.

    bool operator==(const Question&) const = default;
  };

  static Loaded load(const Input& input);
  static Result answer(const Question& question);

  void set_input(int side, std::optional<Input> input);
  /// Null while there is none yet.
  std::shared_ptr<const Result> update();
  /// Whether the layout is now that of the guess, or the user's since.
  bool take_guess(const std::shared_ptr<const Loaded>& file);
  void draw_side(int index);
  void draw_settings();
  void draw_progress();
  void draw_findings(const Result* result);

  Background& background_;
  std::array<Side, 2> sides_;
  Question question_;
  Latest<std::shared_ptr<const Loaded>, Guess> guessing_;
  std::shared_ptr<const Guess> guess_;
  Latest<Question, Result> result_;
  bool stopped_ = false;  ///< The user has given up on this question.
  std::shared_ptr<const Result> shown_;
  CompareView compare_;
  std::set<std::string> open_pages_;
  FileDialog dialog_;
};

}  // namespace texscope
