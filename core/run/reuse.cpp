// Finds images again for as long as something else keeps them.
#include "core/run/reuse.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

namespace texscope {
namespace {

struct Made {
  std::vector<Image> images;
  std::vector<Image> inputs;  ///< Kept, so that no other image comes to have their addresses.
};

}  // namespace

std::vector<Image> reused(std::string recipe, const std::vector<Image>& inputs,
                          const std::function<std::vector<Image>()>& make) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<const Made>> known;
  for (const Image& input : inputs)
    recipe += fmt::format(", {} {} at {}", to_string(input.size), name_of(input.type), fmt::ptr(input.bytes.data()));
  std::unique_lock lock(mutex);
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const Made> made = known[recipe].lock();
  if (!made) {
    lock.unlock();
    made = std::make_shared<const Made>(make(), inputs);
    lock.lock();
    known[recipe] = made;
  }
  std::vector<Image> images = made->images;
  for (Image& image : images) image.bytes = {{made, image.bytes.data()}, image.bytes.size()};
  return images;
}

}  // namespace texscope
