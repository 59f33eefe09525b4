// Supplies the storage, the data and the sizes that pasted code leaves out.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/events/gl_formats.hpp"
#include "core/explain/words.hpp"
#include "core/paste/plan.hpp"

namespace texscope::paste {
namespace {

using Texts = std::vector<std::string>;

/// Makes a data set for a block. It is a test pattern, unless the code depends on its own values.
void add_data(Plan& plan, int index, const std::string& name) {
  Sketch& sketch = plan.sketch;
  const Block& block = sketch.blocks[index];
  const Shape& shape = plan.shape_of(index);
  DraftStep data{name, {block.line}};
  data.set_text("texel", shape.texel).set_texts("size", shape.sides);
  const TexelType type = plan.numbers_of(shape.texel);
  if (block.indexes || !sketch.comparisons.empty()) {
    const Walk walk = walk_of(sketch, sketch.fills, index);
    const bool same = std::ranges::equal(walk.axes, shape.sides, [&](const Counter& axis, const std::string& side) {
      return sketch.numbers.whole(axis.bound) == sketch.numbers.whole(side);
    });
    if (same && std::ssize(walk.channels) == type.channels)
      data.set_text("expression", formula_of(plan, walk, type.scalar));
    if (walk.axes.empty() && std::ssize(block.values) == plan.count_of(shape.sides) * type.channels)
      data.set_texts("values", block.values);
  }
  const bool own = data.find("expression") != nullptr || data.find("values") != nullptr;
  if (!own && block.indexes && !is_float(type.scalar)) data.set_text("expression", "x % 2");
  plan.data.push_back(std::move(data));
  plan.shapes[index].data = name;
  if (!own) {
    sketch.remark(
        Remark::What::assumed, block.line,
        fmt::format("`{}` holds a test pattern of {} {}", block.spelling, fmt::join(shape.sides, " x "), shape.texel));
  }
}

/// The steps that make, and perhaps fill, a block that the code only uses.
void supply_block(Plan& plan, int index, std::vector<DraftStep>& steps) {
  Sketch& sketch = plan.sketch;
  const Block& block = sketch.blocks[index];
  const auto add = [&](const std::string& call) -> DraftStep& {
    return steps.emplace_back(DraftStep{call}).set("name", Item{block.name, {}, "", index});
  };
  if (block.kind == Kind::stream || block.kind == Kind::event) {
    add(block.kind == Kind::stream ? "cudaStreamCreate" : "cudaEventCreate");
    return;
  }
  Shape shape = plan.shape_of(index);
  if (block.filled) add_data(plan, index, sketch.numbers.fresh_name(block.name + "_data"));
  const Item data{plan.shapes[index].data};
  const Item self{block.name, {}, "", index};
  const std::string size = sketch.size_of({shape.texel});
  const std::string bytes = product({product(shape.sides), size});
  const TexelType type = plan.numbers_of(shape.texel);
  if (block.kind == Kind::memory) {
    const Texts rows(shape.sides.begin() + 1, shape.sides.end());
    DraftStep& step = add(block.pitched ? "cudaMallocPitch" : "cudaMalloc");
    if (stated_type(block)) step.set_text("type", name_of(*stated_type(block)));
    if (block.pitched) step.set_text("width_bytes", product({shape.sides[0], size})).set_text("height", product(rows));
    if (!block.pitched) step.set_text("bytes", block.bytes.empty() ? bytes : block.bytes);
    if (block.filled)
      steps.emplace_back(DraftStep{block.pitched ? "cudaMemcpy2D" : "cudaMemcpy"}).set("from", data).set("to", self);
  } else if (block.kind == Kind::array || block.kind == Kind::mipmapped_array) {
    Texts flags;
    const bool is_deep = shape.sides.size() == 3;
    if (is_deep && words::contains(block.fetched_by, "Layered")) flags.emplace_back("layered");
    if (is_deep && words::contains(block.fetched_by, "Cube")) flags.emplace_back("cubemap");
    if (block.fetched_by == "tex2Dgather") flags.emplace_back("gather");
    if (is_deep && words::contains(block.fetched_by, "1DLayered")) shape.sides[1] = "0";
    if (block.takes_surfaces) flags.emplace_back("surface");
    add(block.kind == Kind::array ? "cudaMalloc3DArray" : "cudaMallocMipmappedArray")
        .set_text("format",
                  name_of(TexelType{type.scalar, type.channels == 3 || type.channels > 4 ? 4 : type.channels}))
        .set_texts("size", shape.sides)
        .set_texts("flags", flags);
    if (block.filled && block.kind == Kind::array)
      steps.emplace_back(DraftStep{"cudaMemcpy3D"}).set("from", data).set("to", self);
  } else if (block.kind == Kind::gl_buffer) {
    add("glBufferData").set_text("bytes", bytes).set("from", data);
  } else if (block.kind == Kind::gl_texture || block.kind == Kind::gl_renderbuffer) {
    const GlTarget& target = gl_target(block.kind == Kind::gl_renderbuffer ? "GL_RENDERBUFFER"
                                       : !block.target.empty()             ? block.target
                                       : shape.sides.size() > 2            ? "GL_TEXTURE_3D"
                                                                           : "GL_TEXTURE_2D");
    shape.sides.resize(std::max(target.dimensions, 2), "1");
    DraftStep& step =
        add(target.dimensions == 0 ? "glRenderbufferStorage" : fmt::format("glTexImage{}D", target.dimensions));
    step.set_text("internal_format", gl_format_for(type).name).set_texts("size", shape.sides);
    if (target.dimensions > 0) step.set_text("target", target.name).set("from", data);
  }
}

void add_registration(Sketch& sketch, int index, std::vector<DraftStep>& steps) {
  const Block& block = sketch.blocks[index];
  const bool is_image = sketch.blocks[block.parent].kind != Kind::gl_buffer;
  const bool takes_surfaces = std::ranges::any_of(
      sketch.blocks, [&](const Block& each) { return each.parent == index && each.takes_surfaces; });
  steps.emplace_back(DraftStep{is_image ? "cudaGraphicsGLRegisterImage" : "cudaGraphicsGLRegisterBuffer"})
      .set("name", Item{block.name, {}, "", index})
      .set("object", sketch.item(Sketch::pointer_to(block.parent, {})))
      .set_text("flags", is_image && takes_surfaces ? "surface" : "");
}

/// The shape's width, height, depth or count; empty if it has none.
std::string side_for(const Shape& shape, Role role) {
  if (role == Role::count) return product(shape.sides);
  const std::size_t axis = static_cast<int>(role) - static_cast<int>(Role::width);
  return shape.sides.size() > std::max<std::size_t>(axis, 1) ? shape.sides[axis] : "";
}

/// A size or a pitch without a value gets the one that fits its block.
void close_sizes(Plan& plan) {
  Sketch& sketch = plan.sketch;
  std::set<std::string> closed;
  for (const OpenSize& open : sketch.open_sizes) {
    const Block& block = sketch.blocks[open.block];
    const Shape& shape = plan.shape_of(open.block);
    const std::string size = sketch.size_of({shape.texel});
    std::string text = open.is_side ? side_for(shape, open.role)
                       : open.role == Role::width
                           ? shape.sides[0]
                           : product({open.role == Role::pitch ? shape.sides[0] : product(shape.sides), size});
    if (text.empty() || closed.contains(open.variable) ||
        sketch.numbers.whole(text) != sketch.numbers.whole(text, {{open.variable, 3}}))
      continue;
    const std::string pitch = block.name + ".pitch";
    if (open.role == Role::pitch && block.pitched) sketch.numbers.define({pitch, pitch_for(text), 0, false, false});
    if (!open.is_side && open.role != Role::bytes && sketch.numbers.find(pitch) != nullptr)
      text = open.role == Role::pitch ? pitch : combined(pitch, "/", size);
    const Numbers::Definition before = *sketch.numbers.find(open.variable);
    sketch.numbers.define({open.variable, text, before.line, true});
    if (!sketch.numbers.evaluate(open.variable)) sketch.numbers.define(before);
    closed.insert(open.variable);
  }
}

}  // namespace

void supply_the_rest(Plan& plan) {
  Sketch& sketch = plan.sketch;
  for (int index = 0; index < std::ssize(sketch.blocks); ++index) {
    Block& block = sketch.blocks[index];
    if (!block.given || block.kind != Kind::registration || block.parent >= 0) continue;
    block.parent = sketch.add_block(block.spelling + "_object", Kind::gl_buffer, {});
    sketch.blocks[block.parent].given = true;
  }
  std::set<int> used;
  for (const std::vector<DraftStep>* steps : {&sketch.early_steps, &sketch.steps}) {
    for (const DraftStep& step : *steps) {
      for (const DraftArgument& argument : step.arguments) {
        for (const Item& item : argument.items) used.insert(item.block);
      }
      used.insert(step.blocks.begin(), step.blocks.end());
    }
  }
  used.erase(-1);
  for (const int index : std::set(used)) used.insert(sketch.storage_of(index));

  close_sizes(plan);
  std::vector<DraftStep> steps;
  for (const int index : used) {
    const Block& block = sketch.blocks[index];
    if (plan.host_layouts.contains(index)) {
      steps.push_back(plan.host_layouts.at(index));
    } else if (block.kind == Kind::host && block.filled) {
      if (plan.shape_of(index).data.empty()) add_data(plan, index, block.name);
    } else if (block.kind == Kind::host) {
      const Shape& shape = plan.shape_of(index);
      std::string bytes = product({product(shape.sides), sketch.size_of({shape.texel})});
      if (!block.bytes.empty() || sketch.numbers.whole(block.copied_bytes) > sketch.numbers.whole(bytes))
        bytes = block.bytes.empty() ? block.copied_bytes : block.bytes;
      steps.emplace_back(DraftStep{"host", {block.bytes.empty() ? 0 : block.line}})
          .set("name", Item{block.name, {}, "", index})
          .set("bytes", Item{bytes, block.bytes_at});
    } else if (block.given && block.parent < 0) {
      supply_block(plan, index, steps);
      if (block.bytes.empty() && block.kind != Kind::stream && block.kind != Kind::event)
        sketch.remark(Remark::What::assumed, block.line,
                      fmt::format("`{}` is made rightly, by code that isn't shown", block.spelling));
    }
  }
  for (const int index : used) {
    if (sketch.blocks[index].given && sketch.blocks[index].kind == Kind::registration)
      add_registration(sketch, index, steps);
  }
  steps.insert(steps.end(), sketch.early_steps.begin(), sketch.early_steps.end());
  sketch.steps.insert(sketch.steps.begin(), steps.begin(), steps.end());
}

}  // namespace texscope::paste
