// Lets the user choose a file, in a modal pop-up.
#include "app/widgets/file_dialog.hpp"

#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <utility>

#include "app/widgets/controls.hpp"
#include "app/widgets/frames.hpp"

namespace texscope {

namespace fs = std::filesystem;

void FileDialog::open(Purpose purpose, const fs::path& start, std::function<void(fs::path)> chosen) {
  purpose_ = purpose;
  chosen_ = std::move(chosen);
  opening_ = true;
  warned_of_.clear();
  name_ = purpose == Purpose::save ? start.filename().string() : "";
  enter(purpose == Purpose::save ? start.parent_path() : start);
}

void FileDialog::enter(const fs::path& folder) {
  std::error_code error;
  folder_ = fs::weakly_canonical(folder.empty() ? "." : folder, error);
  items_.clear();
  focus_name_ = true;
  for (fs::directory_iterator item(folder_, error); !error && item != fs::directory_iterator(); item.increment(error)) {
    std::error_code unreadable;
    const std::string name = item->path().filename();
    if (!name.starts_with('.')) items_.push_back({!item->is_directory(unreadable), name});
  }
  std::ranges::sort(items_);
  problem_ = error ? fmt::format("Cannot read this folder: {}.", error.message()) : "";
}

bool FileDialog::draw_items() {
  bool accepted = false;
  fs::path entered;
  ImGui::PushStyleColor(ImGuiCol_ChildBg, colors::panel);
  ImGui::BeginChild("items", {0, px(300)}, ImGuiChildFlags_AlwaysUseWindowPadding);
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(items_.size()));
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      const Item& item = items_[i];
      ImGui::PushID(i);
      if (list_row(item.is_file ? Icon::file : Icon::folder, item.is_file ? colors::muted : colors::accent, item.name,
                   item.is_file && item.name == name_)) {
        accepted = item.is_file && item.name == name_;
        if (item.is_file) name_ = item.name;
        if (!item.is_file) entered = folder_ / item.name;
      }
      ImGui::PopID();
    }
  }
  ImGui::EndChild();
  ImGui::PopStyleColor();
  if (!entered.empty()) enter(entered);
  return accepted;
}

bool FileDialog::draw_name() {
  if (std::exchange(focus_name_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-FLT_MIN);
  const bool entered = ImGui::InputTextWithHint(
      "##name", "Name or path", &name_, ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  tooltip("A name in this folder, or a whole path");
  if (!problem_.empty()) wrapped_text(problem_, colors::warning);
  const char* verb = purpose_ == Purpose::open ? "Open" : folder_ / name_ == warned_of_ ? "Replace" : "Save";
  return primary_button(verb, "Use this file (Enter)", !name_.empty()) || entered;
}

void FileDialog::accept() {
  std::error_code error;
  const fs::path path = folder_ / name_;
  const bool exists = fs::exists(path, error);
  focus_name_ = true;
  if (fs::is_directory(path, error)) {
    name_.clear();
    enter(path);
  } else if (purpose_ == Purpose::open && !exists) {
    problem_ = "There is no such file.";
  } else if (purpose_ == Purpose::save && exists && path != warned_of_) {
    problem_ = "That file exists. Replace it?";
    warned_of_ = path;
  } else {
    ImGui::CloseCurrentPopup();
    std::exchange(chosen_, {})(path);
  }
}

void FileDialog::draw() {
  const std::string id = fmt::format("file {}", fmt::ptr(this));  // a window has several
  if (std::exchange(opening_, false)) ImGui::OpenPopup(id.c_str());
  if (!begin_dialog(id.c_str(), purpose_ == Purpose::open ? "Open a file" : "Save as", 560)) return;
  if (icon_button(Icon::up, "Go to the parent folder", folder_.has_relative_path())) enter(folder_.parent_path());
  ImGui::SameLine();
  ImGui::AlignTextToFramePadding();
  wrapped_text(folder_.string(), colors::muted);
  const bool picked = draw_items();
  if (draw_name() || picked) accept();
  ImGui::SameLine();
  cancel_button("Cancel");
  ImGui::EndPopup();
}

}  // namespace texscope
