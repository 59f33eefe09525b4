// What the run found: each cause with its numbers, its fix and its page.
#pragma once

#include <set>

#include "app/window/workbench.hpp"

namespace texscope {

class FindingsPanel {
 public:
  /// `show_fix` is called when the user wants to see a fix as code.
  FindingsPanel(Workbench& bench, std::function<void(const Fix&)> show_fix)
      : bench_(bench), show_fix_(std::move(show_fix)) {}

  void draw();

 private:
  void draw_report(const Report& report);
  void draw_fix(const Fix& fix);
  void draw_possibilities(const Report& report);
  void draw_checks(const Report& report);
  void draw_assumed(const Report& report);
  void place_link(const Place& place);

  Workbench& bench_;
  std::function<void(const Fix&)> show_fix_;
  std::set<std::string> open_pages_;
  bool shows_assumed_ = false;
  int opened_count_ = 0;
};

}  // namespace texscope
