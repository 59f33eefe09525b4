// The memory view: any storage as it was after any call, as rows of bytes or as a picture.
#pragma once

#include "app/views/byte_rows.hpp"
#include "app/views/view_context.hpp"

namespace texscope {

class MemoryView {
 public:
  explicit MemoryView(Background& background) : picture_view_(background) {}

  /// There has to be a report. `with_keys` is for the picture.
  void draw(ViewContext& context, bool with_keys);
  /// For another scenario, whose first storage is shown from its start, and never with this one's bytes.
  void forget();
  bool shows_picture() const { return as_picture_; }

 private:
  /// Which bytes an answer is about.
  using Subject = std::tuple<int, Id, std::int64_t>;

  void draw_modes();
  void draw_row_length(const MemoryReport& memory);
  ByteGrid place_grid(const ImRect& region, const MemoryReport& memory, ViewContext& context);
  void draw_bytes(ViewContext& context, const Subject& subject, const MemoryReport& memory);
  void draw_picture(ViewContext& context, const Subject& subject, bool with_keys);
  void follow_history(ViewContext& context);

  Latest<Subject, Response> outline_;
  Latest<std::pair<Subject, ByteWindow>, Response> window_;
  Latest<Subject, Response> picture_;
  std::shared_ptr<const Response> shown_picture_;
  std::shared_ptr<const Response> followed_history_;
  CompareView picture_view_;
  ByteText mode_ = ByteText::names;
  bool as_picture_ = false;
  Id storage_ = Id::none;
  std::int64_t chosen_row_bytes_ = 0;  ///< 0 while the view chooses.
  std::int64_t row_bytes_ = 0;         ///< As last drawn.
  Scroller rows_;
  Scroller columns_;
};

}  // namespace texscope
