// A contact sheet of all the checks of a run, such as one for each mip level.
#pragma once

#include <map>

#include "app/views/view_context.hpp"

namespace texscope {

/// "out", or "pyramid, level 2".
std::string check_label(const Report& report, const CheckResult& check);
/// The mip level that a check reads. Nothing unless some check of that resource reads one above 0.
std::optional<int> level_of(const Report& report, const CheckResult& check);

class CheckSheet {
 public:
  /// Fills the rest of the window. Returns the check that was clicked.
  std::optional<int> draw(ViewContext& context);

 private:
  /// Expected, actual and their difference, in the first slice that is wrong.
  struct Thumbnails {
    std::array<std::shared_ptr<const Patch>, 3> patches;
    std::array<Shading, 3> shadings;
  };

  struct Tile {
    Latest<std::pair<int, int>, Thumbnails> thumbnails;
    std::array<Painter, 3> painters;
  };

  static Thumbnails reduce(const CheckResult& check, int side_pixels);
  void draw_tile(ViewContext& context, int index, const ImRect& box);

  std::map<int, Tile> tiles_;
};

}  // namespace texscope
