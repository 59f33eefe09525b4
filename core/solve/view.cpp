// Reads the values of views.
#include "core/solve/view.hpp"

#include <cstring>

#include "core/base/vectorized.hpp"

namespace texscope::solver {
namespace {

/// Whether there are many, which follow one another and lie below `end`.
TEXSCOPE_VECTORIZED bool is_run(std::span<const Index> indices, Index end) {
  const Index count = std::ssize(indices);
  if (count < 16 || indices[0] < 0 || indices[0] > end - count || indices.back() != indices[0] + count - 1)
    return false;
  Index stray = 0;
  for (Index i = 0; i < count; ++i) stray |= indices[i] ^ (indices[0] + i);
  return stray == 0;
}

}  // namespace

View::View(const Image& image, Slack tolerance)
    : shape(shape_of(image)), length(image.value_count()), scalar(image.type.scalar), slack(tolerance) {
  gather_ = visit_scalar(scalar, [&]<class T>(T) {
    return std::make_shared<const Gather>([image](std::span<const Index> indices, double* values) {
      if (is_run(indices, image.value_count())) return image.load(indices[0], {values, indices.size()});
      const std::byte* bytes = image.bytes.data();
      const auto count = static_cast<std::uint64_t>(image.value_count());
      for (std::size_t i = 0; i < indices.size(); ++i) {
        values[i] = unknown;
        if (static_cast<std::uint64_t>(indices[i]) >= count) continue;
        T value;
        std::memcpy(&value, bytes + indices[i] * sizeof value, sizeof value);
        values[i] = static_cast<double>(value);
      }
    });
  });
}

View View::with(Gather values) const {
  View view = *this;
  view.gather_ = std::make_shared<const Gather>(std::move(values));
  return view;
}

View View::reshaped(Shape other) const {
  View view = *this;
  view.shape = other;
  if (other.count() != shape.count()) view.length = other.count();
  return view;
}

void View::gather(std::span<const Index> indices, double* values) const {
  for (std::size_t first = 0; first < indices.size(); first += batch_values) {
    (*gather_)(indices.subspan(first, std::min(batch_values, indices.size() - first)), values + first);
  }
}

std::vector<double> View::gather(std::span<const Index> indices) const {
  std::vector<double> values(indices.size());
  gather(indices, values.data());
  return values;
}

std::vector<double> View::read(Index first, Index count, Index step) const {
  std::vector<Index> indices(count);
  for (Index i = 0; i < count; ++i) indices[i] = first + i * step < length ? first + i * step : nowhere;
  return gather(indices);
}

View zeros_for_unknown(const View& view) {
  return view.with([view](std::span<const Index> indices, double* values) {
    view.gather(indices, values);
    std::replace_if(values, values + indices.size(), is_unknown, 0);
  });
}

double View::at(Index index) const {
  double value = unknown;
  if (index >= 0 && index < length) (*gather_)({&index, 1}, &value);
  return value;
}

}  // namespace texscope::solver
