// The tools that need no scenario. While one is open it takes the place of the window's panels.
#pragma once

#include <memory>

#include "app/views/tools/bench_tool.hpp"
#include "app/views/tools/data_tool.hpp"
#include "app/views/tools/doctor_tool.hpp"
#include "app/views/tools/explain_tool.hpp"
#include "app/views/tools/struct_tool.hpp"

namespace texscope {

enum class Tool { data_files, struct_layout, explain, doctor, bench };

struct ToolInfo {
  Tool tool;
  const char* label;
  const char* help;
};

constexpr auto tool_infos = std::to_array<ToolInfo>({
    {Tool::data_files, "Data files", "Compare two files and name the cause, or find the layout of one dump"},
    {Tool::struct_layout, "Struct layout", "A pasted struct's offsets and padding, as CUDA, a fetch and GLSL see them"},
    {Tool::explain, "Explain", "The likely causes of an error, a symptom or a pasted log"},
    {Tool::doctor, "Doctor", "Test CUDA and GL interop on this machine, and learn why it fails"},
    {Tool::bench, "Bench", "Time each interop route and the simulations on this machine"},
});

class Tools {
 public:
  /// `wake` is called on any thread when there is something new to draw.
  explicit Tools(const std::function<void()>& wake) : background_(wake), doctor_(wake), bench_(wake) {}

  /// Draws the open tool, from the cursor on.
  void draw(ImVec2 size);
  /// Two replace both sides. One fills the side that is free, or else replaces the actual one.
  void open_data_files(std::span<const std::string> paths);
  bool busy() const { return background_.waiting() || doctor_.busy() || (open == Tool::bench && bench_.busy()); }

  /// What the data files' tool shows, if it is open and has two files.
  const Diff* diff() const { return open == Tool::data_files ? data_.shown_diff() : nullptr; }
  std::string complaint() const { return open == Tool::data_files ? data_.shown_problem() : ""; }

  std::optional<Tool> open;

 private:
  Background background_;
  DataTool data_{background_};
  StructTool structs_{background_};
  ExplainTool explain_{background_};
  DoctorTool doctor_;
  BenchTool bench_;
};

}  // namespace texscope
