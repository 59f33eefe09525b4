// Shows the window on the desktop, or draws it into a file.
#pragma once

#include <filesystem>
#include <optional>

#include "app/window/main_window.hpp"

namespace texscope {

struct WindowSize {
  int width = 0;
  int height = 0;
};

/// Returns when the user has closed it. Without a `size` it is as it was last time. Throws RunError without a display.
void show_window(const WindowOptions& options, std::optional<WindowSize> size);

struct Screenshot {
  Image pixels;
  std::string complaint;                          ///< What the window says is wrong with its files, if anything.
  std::vector<std::filesystem::path> files_read;  ///< By its scenario.
};

/// The frame in which the first run has been shown. It needs no display.
Screenshot screenshot_of(const WindowOptions& options, WindowSize size);

/// The scale at which a screen of this size is as full as a usual one.
float natural_scale(WindowSize size);

}  // namespace texscope
