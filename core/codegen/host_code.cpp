// Puts a scenario's C++ together: its structs and kernels, and a function with its variables, data and steps.
#include "core/codegen/host_code.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/codegen/standalone.hpp"
#include "core/codegen/values.hpp"
#include "core/explain/words.hpp"
#include "core/scenario/outline.hpp"

namespace texscope {
namespace {

using codegen::mentions;
using codegen::parenthesized;
using codegen::Writer;

const std::map<Kind, std::string_view> handle_types = {{Kind::array, "cudaArray_t"},
                                                       {Kind::mipmapped_array, "cudaMipmappedArray_t"},
                                                       {Kind::texture, "cudaTextureObject_t"},
                                                       {Kind::surface, "cudaSurfaceObject_t"},
                                                       {Kind::stream, "cudaStream_t"},
                                                       {Kind::event, "cudaEvent_t"},
                                                       {Kind::gl_fence, "GLsync"},
                                                       {Kind::registration, "cudaGraphicsResource_t"}};

/// The functions of expressions that the host's C++ lacks.
const std::map<std::string_view, std::string_view> helpers = {
    {"div_up", "const auto div_up = [](auto a, auto b) { return (a + b - 1) / b; };"},
    {"align_up", "const auto align_up = [](auto a, auto b) { return (a + b - 1) / b * b; };"},
    {"clamp", "const auto clamp = [](auto v, auto low, auto high) { return v < low ? low : v > high ? high : v; };"}};

constexpr std::string_view check_macro = R"(#define CHECK(call) \
  if (cudaError_t status_ = (call)) printf("line %d: %s: %s\n", __LINE__, #call, cudaGetErrorName(status_)), exit(1))";

constexpr std::string_view refuse_with_hmm =
    R"(// With HMM the GPU follows a host address without a fault, and can hang for every process on the machine.
void refuse_with_hmm() {
  int hmm = 0;
  CHECK(cudaDeviceGetAttribute(&hmm, cudaDevAttrPageableMemoryAccess, 0));
  if (hmm) puts("warning: stopped before the mistake, which could hang this GPU"), exit(3);
})";

constexpr std::string_view start_gl = R"(EGLDisplay gl_display;
EGLContext gl_context;

// OpenGL 4.5 without a window, on CUDA's device 0 or on another. Any GL error ends the program.
void start_gl(bool on_cuda_device) {
  EGLDeviceEXT devices[16];
  EGLint count = 0;
  ((PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT"))(16, devices, &count);
  const auto query = (PFNEGLQUERYDEVICEATTRIBEXTPROC)eglGetProcAddress("eglQueryDeviceAttribEXT");
  for (EGLAttrib i = 0, cuda_device = -1; i < count; ++i)
    if (!gl_display && (query(devices[i], EGL_CUDA_DEVICE_NV, &cuda_device) && cuda_device == 0) == on_cuda_device)
      gl_display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
  if (!gl_display && !on_cuda_device) puts("warning: this machine has no other GL device to make the mistake with"), exit(0);
  const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_CONTEXT_OPENGL_DEBUG, 1, EGL_NONE};
  if (eglInitialize(gl_display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API))
    gl_context = eglCreateContext(gl_display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted);
  if (!gl_context || !eglMakeCurrent(gl_display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl_context))
    puts("EGL has no OpenGL 4.5 on that device"), exit(2);
  glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
  glDebugMessageCallback([](GLenum, GLenum type, GLuint, GLenum, GLsizei, const char* message, const void*) {
    if (type == GL_DEBUG_TYPE_ERROR) printf("GL error: %s\n", message), fflush(stdout), _Exit(1);
  }, nullptr);
  GLuint vertex_array;
  glGenVertexArrays(1, &vertex_array);
  glBindVertexArray(vertex_array);
})";

/// Whether the step takes the data set as a pointer.
bool uses_memory_of(const Table& step, const std::string& data) {
  return std::ranges::any_of(step.arguments, [&](const Argument& argument) {
    const ValueKind kind = find_step_spec(step.name)->find(argument.entry.key)->kind;
    return (kind == ValueKind::resource || kind == ValueKind::expression || kind == ValueKind::statements) &&
           mentions(argument.entry, data);
  });
}

class ProgramWriter {
 public:
  ProgramWriter(const Scenario& scenario, const Report& report, bool standalone)
      : scenario_(scenario), out_(scenario, report, standalone), values_(out_) {}

  std::vector<CodeLine> write_function() {
    write_variables();
    for (const Table& data : scenario_.data) write_data(data);
    for (const Table& step : scenario_.steps) write_step(step);
    for (const Table& check : scenario_.checks) write_check(check);

    std::string head = "#include <cuda_runtime.h>\n#include <utility>";
    if (uses_gl_) head += "\n// Your GL loader's header goes before this one.\n#include <cuda_gl_interop.h>";
    const std::string structs = outline_of(scenario_.source.text).at(Section::top).tables[0].text("structs");
    return assembled(structs.empty() ? head : head + "\n\n" + structs, "void run() {");
  }

  StandaloneCode write_program(const std::string& warning) {
    values_.write_structs();
    write_variables();
    for (const Table& data : scenario_.data) write_data(data);
    for (const Table& data : scenario_.data) write_values(data);
    for (const Table& step : scenario_.steps) write_step(step);
    enter_thread(0);
    if (uses_gl_ && context_thread_ != 0 && std::ranges::any_of(scenario_.checks, [&](const Table& check) {
          return check.find("gl") != nullptr || out_.named(check.text("read")).kind >= Kind::gl_buffer;
        })) {
      codegen::make_current(out_, true);
    }
    for (const CheckResult& result : out_.report().checks)
      values_.write_check(scenario_.checks[result.place.index], result);
    values_.write_verdict(warning);

    const std::string body = to_text(out_.definitions) + to_text(out_.lines);
    std::string head = uses_gl_ ? "#define GL_GLEXT_PROTOTYPES\n#include <EGL/egl.h>\n#include "
                                  "<EGL/eglext.h>\n#include <cuda_gl_interop.h>\n"
                                : "";
    head += "#include <cstdio>\n#include <cstdlib>";
    if (words::contains(body, "std::align_val_t")) head += "\n#include <new>";
    if (words::contains(body, "std::thread")) head += "\n#include <thread>";
    if (words::contains(body, "std::swap") || words::contains(body, "std::pair")) head += "\n#include <utility>";
    head += fmt::format("\n\n{}{}{}", check_macro, uses_gl_ ? "\n\n" : "", uses_gl_ ? start_gl : "");
    const bool on_cuda_device = std::ranges::count(out_.report().findings, "wrong-gpu", &Finding::id) == 0;
    const std::string start = uses_gl_ ? fmt::format("\n  start_gl({});", on_cuda_device) : "";
    return {assembled(head, "int main() {" + start), std::move(values_.files), uses_gl_, reaches_host_};
  }

 private:
  std::vector<CodeLine> assembled(const std::string& head, const std::string& opening) {
    std::vector<CodeLine> lines = to_lines(head, {});
    const auto append = [&](const std::vector<CodeLine>& more) { lines.insert(lines.end(), more.begin(), more.end()); };
    append(out_.definitions);
    append(to_lines("\n" + opening, {}));
    const std::string body = to_text(out_.lines);
    for (const auto& [name, definition] : helpers) {
      if (mentions(body, name)) lines.push_back({fmt::format("  {}", definition)});
    }
    append(out_.lines);
    lines.push_back({"}"});
    return lines;
  }

  /// A variable that needs a later one, the frame or a resource can't be a constant, and is spelled out where it is
  /// used.
  void write_variables() {
    std::set<std::string, std::less<>> pending = {"frame"};
    for (const Argument& variable : scenario_.variables.arguments) pending.insert(variable.entry.key);
    for (const Table& table : scenario_.data) pending.insert(table.name);
    for (const Table& table : scenario_.steps) pending.insert(table.text("name"));
    out_.begin(scenario_.variables);
    for (const Argument& variable : scenario_.variables.arguments) {
      const std::string& text = variable.entry.items[0];
      if (std::ranges::any_of(words::identifiers(text),
                              [&](std::string_view word) { return pending.contains(word); })) {
        late_variables_.push_back(&variable.entry);
        continue;
      }
      const bool is_int = text.size() < 10 && text.find_first_not_of("-0123456789") == std::string::npos;
      const std::string definition = fmt::format("{} = {};", variable.entry.key, out_.expression(text));
      if (is_int && out_.standalone() && !out_.lines.empty() && out_.lines.back().text.starts_with("  const int")) {
        out_.lines.back().text.back() = ',';
        out_.lines.back().text += " " + definition;
      } else {
        out_.write_plain(fmt::format("const {} {}", is_int ? "int" : "auto", definition));
      }
      pending.erase(variable.entry.key);
    }
  }

  /// Each pass resolves one more link of a chain of variables.
  void spell_late_variables() {
    for (std::size_t pass = 0; pass < std::min(late_variables_.size(), max_chain); ++pass) {
      for (const Entry* variable : late_variables_) {
        const std::string code = parenthesized(out_.expression(variable->items[0]));
        if (code.size() <= max_spelling_bytes) out_.spell(variable->key, code);
      }
    }
  }

  void write_data(const Table& data) {
    out_.begin(data);
    spell_late_variables();
    if (data.find("simulate") != nullptr) {
      if (out_.standalone()) throw RunError("a reproducer can't hold a simulation, whose physics is texscope's own");
      return;
    }
    const std::string type = out_.expression(out_.items("texel", 1, "float")[0]);
    std::vector<std::string> sides = out_.items("size");
    if (data.find("join") != nullptr) {
      for (const char* member : {".width", ".height", ".depth"})
        sides.push_back(out_.expression(data.text("join") + member));
    }
    if (sides.empty())
      sides = {data.find("values") != nullptr ? std::to_string(out_.items("values").size()) : "/* its size */ 1"};
    out_.spell_size(data.name, sides);
    std::ranges::transform(sides, sides.begin(), parenthesized);
    const std::string count = fmt::to_string(fmt::join(sides, " * "));
    out_.spell(data.name + ".bytes", fmt::format("({} * sizeof({}))", count, type));
    if (out_.standalone()) return;
    out_.declare(data.name, type + "*", {.kind = Kind::host, .pointee = type});
    out_.lines.back().text =
        fmt::format("  {0}* {1} = new {0}[{2}];  // Fill it with your data.", type, data.name, count);
  }

  /// Nothing is written for a data set that only lends its size.
  void write_values(const Table& data) {
    out_.begin(data);
    bool in_memory = false;
    bool used = false;
    for (const Table& step : scenario_.steps) {
      const bool holds_it = out_.evaluated(step.place.with("data")) == data.name;
      in_memory = in_memory || uses_memory_of(step, data.name) || (holds_it && step.name != "host");
      used = used || holds_it;
    }
    for (const Table& check : scenario_.checks) {
      in_memory = in_memory || mentions(check.text("read"), data.name);
      used = used || mentions(check.text("equals"), data.name);
    }
    if (used || in_memory) values_.write_data(data, in_memory);
  }

  /// What a kernel takes the pointer for, so that the launch needs no cast.
  std::string pointee_of(const std::string& name) {
    if (out_.has("type")) return out_.expression(out_.value("type"));
    if (out_.table().name == "host" && out_.has("data")) return "char";
    const bool swapped = std::ranges::any_of(scenario_.steps, [](const Table& step) { return step.name == "swap"; });
    return swapped ? "" : codegen::kernel_pointee(out_, name);
  }

  codegen::Declared array_made_by(const Table& step, Kind kind) const {
    if (step.name == "cudaGetMipmappedArrayLevel") return {.kind = kind, .one_axis = out_.resource("array").one_axis};
    const std::string size = out_.evaluated("size");
    const std::vector<std::string_view> sides = words::split(size, ", ");
    return {.kind = kind,
            .flat = step.name == "cudaMallocArray",
            .one_axis = !size.empty() && (sides.size() < 2 || sides[1] == "0" ||
                                          (sides[1] == "1" && !out_.has("size") && sides.size() < 3))};
  }

  /// A level's or a mapped image's size is asked of CUDA, since it may be another in each frame.
  void spell_array_size(const std::string& name) {
    for (const char* member : {".width", ".height", ".depth"}) {
      if (!words::contains(scenario_.source.text, name + member)) continue;
      out_.need(
          "dim3 size_of(cudaArray_t array) {\n  cudaExtent size = {};\n  cudaArrayGetInfo(nullptr, &size, nullptr, "
          "array);\n"
          "  return dim3(size.width, size.height ? size.height : 1, size.depth ? size.depth : 1);\n}");
      out_.spell(name + member, fmt::format("(int)size_of({}).{}", name,
                                            member[1] == 'w'   ? 'x'
                                            : member[1] == 'h' ? 'y'
                                                               : 'z'));
    }
  }

  void declare_result(const Table& step) {
    const bool given_array = step.name == "hostApplication" && step.text("kind") == "array";
    const Kind kind = given_array ? Kind::array : find_step_spec(step.name)->makes;
    const std::string name = step.text("name");
    if (kind == Kind::none || name.empty()) return;
    std::string like = out_.evaluated(step.find("data") != nullptr ? "data" : "like");
    for (const char* key : {"object", "resource", "source", "from"}) {
      if (step.find("like") == nullptr && !out_.root(key).empty()) like = out_.root(key);
    }
    if (kind == Kind::array && step.find("size") == nullptr) spell_array_size(name);
    if (like.empty() && !scenario_.data.empty()) like = scenario_.data[0].name;
    for (const char* member : {".width", ".height", ".depth"}) {
      if (out_.expression(name + member) == name + member) out_.spell(name + member, out_.expression(like + member));
    }
    if (handle_types.contains(kind)) out_.declare(name, handle_types.at(kind), array_made_by(step, kind));
    if (kind != Kind::memory && kind != Kind::host) return;
    const std::string pointee = out_.named(name).kind == kind ? out_.named(name).pointee : pointee_of(name);
    out_.declare(name, pointee.empty() ? "void*" : pointee + "*",
                 {.kind = kind, .typed = out_.has("type"), .pointee = pointee});
  }

  /// Each run of another thread's steps gets a thread of its own, which holds the GL context if that one would.
  void enter_thread(int thread) {
    if (thread == thread_) return;
    if (thread_ != 0 && context_thread_ == thread_) codegen::make_current(out_, false);
    if (thread_ != 0) out_.close_block(").join();");
    thread_ = thread;
    if (thread_ != 0) out_.open_block("std::thread([&]");
    if (thread_ != 0 && context_thread_ == thread_) codegen::make_current(out_, true);
  }

  void write_step(const Table& step) {
    out_.begin(step);
    spell_late_variables();
    const std::string thread = out_.evaluated("thread");
    if (out_.standalone()) enter_thread(thread.empty() ? 0 : std::stoi(thread));
    if (step.name == "end") {
      if (--loops_ == 0) out_.spell("frame", "0");
      return out_.close_block();
    }
    const bool makes = step.find("name") != nullptr && !step.name.starts_with("cudaGraphics");
    if (!out_.lines.empty() && !out_.lines.back().text.ends_with('{') && (makes || step.name == "repeat")) {
      out_.lines.push_back({});
    }
    const std::string condition = out_.has("enabled") ? out_.value("enabled") : "true";
    if (step.name == "repeat") {
      out_.open_block(fmt::format("for (int frame = 0; {}frame < {}; ++frame)",
                                  condition == "true" ? "" : parenthesized(condition) + " && ",
                                  parenthesized(out_.value("count"))));
      ++loops_;
      return out_.spell("frame", "frame");
    }
    if (condition == "false") return out_.write_plain(fmt::format("// {} is disabled.", step.name));
    if (out_.standalone() && thread.empty()) return out_.write_plain(fmt::format("// {} never runs.", step.name));
    declare_result(step);
    if (!out_.standalone() && out_.value("thread") != "0") out_.write("// On host thread $thread:");
    if (condition != "true") out_.open_block(fmt::format("if ({})", condition));
    write_call(step);
    follow_swaps(step);
    if (condition != "true") out_.close_block();
  }

  /// The members of a name that is swapped become variables, which are swapped with it.
  void follow_swaps(const Table& step) {
    const std::string name = step.text("name");
    const auto swaps = [](const Table& other, const std::string& which) {
      return other.name == "swap" && (other.text("a") == which || other.text("b") == which);
    };
    for (const std::string member : {"width", "height", "depth", "pitch", "bytes"}) {
      const auto is_used = [&](const Table& other) {
        return other.name == "swap" && std::ranges::any_of(std::array{"a", "b"}, [&](const char* key) {
                 return member == "pitch" ||
                        words::contains(scenario_.source.text, fmt::format("{}.{}", other.text(key), member));
               });
      };
      if (std::ranges::none_of(scenario_.steps, is_used)) continue;
      const auto variable = [&](const char* key) {
        return swapped_members_.find(fmt::format("{}.{}", step.text(key), member));
      };
      if (step.name == "swap" && variable("a") != swapped_members_.end() && variable("b") != swapped_members_.end())
        out_.write_plain(fmt::format("std::swap({}, {});", variable("a")->second, variable("b")->second));
      const std::string whole = fmt::format("{}.{}", name, member);
      const std::string code = out_.expression(whole);
      const bool swapped = std::ranges::any_of(scenario_.steps, [&](const Table& other) { return swaps(other, name); });
      if (!swapped || code == whole || out_.named(name).kind == Kind::registration) continue;
      if (!swapped_members_.contains(whole)) swapped_members_[whole] = out_.local(fmt::format("{}_{}", name, member));
      out_.declare(swapped_members_[whole], member == "pitch" || member == "bytes" ? "size_t" : "int");
      out_.write_plain(fmt::format("{} = {};", swapped_members_[whole], code));
      out_.spell(whole, swapped_members_[whole]);
    }
  }

  /// Whether the step has the GPU follow a host address: host memory, or a handle, given where a device pointer
  /// belongs.
  bool reaches_host(const Table& step) const {
    const auto is_host_address = [&](std::string_view name) {
      const Kind kind = out_.named(std::string(name)).kind;
      return kind != Kind::none && kind != Kind::memory && kind != Kind::texture && kind != Kind::surface;
    };
    const auto kernel = std::ranges::find(out_.report().kernels, step.place, &KernelRecord::origin);
    if (kernel != out_.report().kernels.end()) {
      // A member such as `image.width` is a number.
      return std::ranges::any_of(kernel->arguments, [&](const std::string& argument) {
        return !words::contains(argument, ".") && std::ranges::any_of(words::identifiers(argument), is_host_address);
      });
    }
    if (step.name == "cudaCreateTextureObject")
      return (out_.value("resource") == "linear" || out_.value("resource") == "pitch2D") &&
             is_host_address(out_.root("source"));
    if (step.name.starts_with("cudaMemset")) return is_host_address(out_.root("to"));
    return std::ranges::any_of(std::array<std::string, 2>{"from", "to"}, [&](const std::string& key) {
      const bool takes_pointer = step.name == "cudaMemcpy" || !out_.evaluated(key + "_pitch").empty();
      return takes_pointer && out_.resource(key).kind != Kind::host && is_host_address(out_.root(key));
    });
  }

  void write_call(const Table& step) {
    if (out_.standalone() && reaches_host(step)) {
      out_.need(refuse_with_hmm);
      out_.write("refuse_with_hmm();");
      reaches_host_ = true;
    }
    if (step.name == "fetch" || step.name == "kernel") return codegen::write_launch(out_);
    if (find_step_spec(step.name)->group == "Simulations" && !out_.standalone()) return write_simulation(step);
    if (step.name == "host") return write_host(step);
    if (step.name == "makeCurrent") follow_context();
    if (codegen::write_cuda_step(out_)) return;
    const bool written = codegen::write_gl_step(out_);
    uses_gl_ = uses_gl_ || written;
    if (written) return;
    if (out_.standalone()) throw RunError("a reproducer can't hold a `{}` step, which has no C++ form", step.name);
    out_.write_plain(fmt::format("// {} has no C++ form.", step.name));
  }

  void write_simulation(const Table& step) {
    out_.write_plain(fmt::format("// One time step of your {}, in which each thread", step.name));
    for (const char* key : {"read", "write"}) {
      for (const std::string& item : step.find(key)->entry.items)
        out_.write_plain(fmt::format("//   {}s {};", key, codegen::without_comments(item)));
    }
  }

  void follow_context() {
    const bool release = out_.evaluated("release") == "true";
    if (release ? context_thread_ == thread_ : !context_thread_)
      context_thread_ = release ? std::nullopt : std::optional(thread_);
  }

  void write_host(const Table& step) {
    if (out_.has("data") && out_.standalone()) return values_.write_host();
    const std::string name = step.text("name");
    out_.spell(name + ".pitch", parenthesized(out_.value("pitch_bytes")));
    out_.spell(name + ".bytes", parenthesized(out_.value("bytes")));
    if (!out_.has("data")) {
      const std::string& pointee = out_.named(name).pointee;
      return out_.write(fmt::format("$name = {}calloc($bytes, 1);", pointee.empty() ? "" : "(" + pointee + "*)"));
    }
    std::vector<std::string> layout;
    for (const Argument& argument : step.arguments) {
      if (argument.entry.key == "name") continue;
      layout.push_back(fmt::format("{} = {}", argument.entry.key, codegen::without_comments(argument.entry.items[0])));
    }
    out_.write_plain(fmt::format("{} = nullptr;  // Your host memory goes here ({}).", name, fmt::join(layout, ", ")));
  }

  void write_check(const Table& check) {
    out_.begin(check);
    const auto result = std::ranges::find(out_.report().checks, check.place, &CheckResult::place);
    if (result == out_.report().checks.end()) return;
    out_.write_plain(fmt::format("// Now {} should equal {}.", result->resource,
                                 fmt::join(words::split(result->intent, "\n"), " ")));
  }

  static constexpr std::size_t max_chain = 8;
  static constexpr std::size_t max_spelling_bytes = 1000;

  const Scenario& scenario_;
  Writer out_;
  codegen::ValueWriter values_;
  std::vector<const Entry*> late_variables_;
  std::map<std::string, std::string> swapped_members_;  ///< From "a.width" to its variable.
  bool uses_gl_ = false;
  bool reaches_host_ = false;
  int loops_ = 0;
  int thread_ = 0;
  std::optional<int> context_thread_ = 0;
};

}  // namespace

std::vector<CodeLine> host_code(const Scenario& scenario, const Report& report) {
  return ProgramWriter(scenario, report, false).write_function();
}

StandaloneCode standalone_code(const Scenario& scenario, const Report& report, const std::string& warning) {
  return ProgramWriter(scenario, report, true).write_program(warning);
}

std::vector<Edit> own_kernel_edits(const Scenario& scenario, const KernelRecord& kernel) {
  const Table& step = scenario.steps.at(kernel.origin.index);
  std::vector<Edit> edits = {SetArgument{step.place, entry("call", "kernel")},
                             SetArgument{step.place, list_entry("arguments", kernel.arguments)},
                             SetArgument{step.place, entry("source", kernel.source)}};
  for (const char* key : {"read", "write", "body"}) {
    if (step.find(key) != nullptr) edits.emplace_back(RemoveArgument{step.place.with(key)});
  }
  return edits;
}

}  // namespace texscope
