// Lets the runs that prove a fix use the data that the first run made, which would take as long as all the rest.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/formats/image.hpp"

namespace texscope {

/// What `make` returns, or what it returned before if any of that is still in use. So nobody may write to the images.
/// `recipe` and `inputs` are all that they depend on.
std::vector<Image> reused(std::string recipe, const std::vector<Image>& inputs,
                          const std::function<std::vector<Image>()>& make);

}  // namespace texscope
