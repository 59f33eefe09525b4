// Work that the command line can't ask for: the window, driven without a display, and plain decoding.
#include "tests/benchmarks/tasks.hpp"

#include <glad/glad.h>

#include <OpenEXR/ImfFrameBuffer.h>
#include <OpenEXR/ImfHeader.h>
#include <OpenEXR/ImfInputFile.h>
#include <boost/algorithm/string/replace.hpp>
#include <imgui.h>
#include <magic_enum/magic_enum.hpp>

#include <future>
#include <semaphore>

#include "app/cli/run_options.hpp"
#include "app/window/gui.hpp"
#include "app/window/main_window.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/scenario/variables.hpp"

namespace texscope::bench {
namespace {

constexpr std::string_view task_argument = "--as-task";
constexpr std::chrono::microseconds refresh(16667);

void print_timing(double seconds, const std::string& remark, const Report& report) {
  fmt::print("{}{} {}\n{}\n", timing_mark, seconds, remark, magic_enum::enum_name(report.verdict));
  for (const Finding& finding : report.findings) fmt::print("{}\n", finding.id);
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

/// The window at 1280 x 720. As on the desktop, its first run starts before its GL context does.
class Desk {
 public:
  Desk(const std::string& file, DeviceChoice device)
      : window_(std::make_unique<MainWindow>(WindowOptions{{file}, device}, [this] { woken_.release(); })) {
    ImGui::GetIO().DisplaySize = {1280, 720};
    GLuint color = 0;
    glCreateRenderbuffers(1, &color);
    glNamedRenderbufferStorage(color, GL_RGBA8, 1280, 720);
    glCreateFramebuffers(1, &framebuffer_);
    glNamedFramebufferRenderbuffer(framebuffer_, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
  }
  Desk(const Desk&) = delete;
  Desk& operator=(const Desk&) = delete;
  ~Desk() { window_.reset(); }

  const Workbench& bench() const { return window_->bench(); }
  const std::string& renderer() const { return gl_.renderer(); }

  /// Returns the seconds until its last pixel was painted.
  double frame() {
    const auto start = Clock::now();
    gui_.frame([&] { window_->draw(); });
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    gui_.paint();
    glFinish();
    if (bench().problem()) throw RunError("{}", bench().problem()->message);
    return seconds_since(start);
  }

  /// Draws a frame now, and then whenever the window asks for one.
  void draw_until(const std::function<bool()>& done) {
    for (frame(); !done(); frame()) std::ignore = woken_.try_acquire_for(std::chrono::milliseconds(100));
  }
  void await_verdict() {
    draw_until([&] { return bench().up_to_date() || bench().early_report() != nullptr; });
  }
  void await_findings() {
    if (bench().up_to_date()) return;
    std::ignore = woken_.try_acquire_for(std::chrono::milliseconds(100));
    draw_until([&] { return bench().up_to_date(); });
  }
  void await_pictures() {
    draw_until([&] { return !window_->busy(); });
    while (woken_.try_acquire()) {
    }
  }

  /// Saves the scenario's file as an editor does.
  void save(const std::string& text) {
    const std::filesystem::path file = bench().document().path();
    const auto before = std::filesystem::last_write_time(file);
    write_file(file, text);
    std::filesystem::last_write_time(file, before + std::chrono::seconds(1));
    if (!window_->poll()) throw RunError("the window did not notice the edit");
  }

 private:
  std::counting_semaphore<> woken_{0};
  std::unique_ptr<MainWindow> window_;
  HeadlessGl gl_;
  Gui gui_{1};
  GLuint framebuffer_ = 0;
};

void time_start(Desk& desk) {
  const Clock::time_point start{Clock::duration(std::stoll(std::getenv(start_variable)))};
  desk.await_verdict();
  const double seconds = seconds_since(start);
  desk.await_pictures();
  print_timing(seconds, fmt::format("all drawn after {:.0f} ms", seconds_since(start) * 1000), *desk.bench().report());
}

void time_edits(Desk& desk, bool of_kernel) {
  desk.await_pictures();
  Source source = desk.bench().document().source();
  const std::int64_t height = desk.bench().report()->checks[0].size.height;
  std::vector<double> times;
  std::vector<double> causes;
  std::vector<double> runs;
  for (const auto first = Clock::now(); times.size() < 15 && seconds_since(first) < 1;) {
    if (of_kernel) boost::replace_first(source.text, "y + 0.5f", "y + 0.5f + x * 0");
    if (!of_kernel) source = with_variable(source, "h", std::to_string(height - 1 - times.size()));
    const auto start = Clock::now();
    desk.save(source.text);
    desk.await_verdict();
    times.push_back(seconds_since(start));
    desk.await_findings();
    causes.push_back(seconds_since(start));
    runs.push_back(desk.bench().report()->seconds);
    desk.await_pictures();
  }
  print_timing(quantile(times, 0.5),
               fmt::format("findings after {:.0f} ms; {:.0f} ms in the worker", quantile(causes, 0.5) * 1000,
                           quantile(runs, 0.5) * 1000),
               *desk.bench().report());
}

void time_panning(Desk& desk) {
  constexpr int frames = 300;
  desk.await_pictures();
  ImGuiIO& io = ImGui::GetIO();
  std::vector<double> times;
  int moves = 0;
  for (int i = 0; i < frames; ++i) {
    const auto start = Clock::now();
    const snapshot::View before = desk.bench().view();
    if (!desk.bench().running()) desk.save(desk.bench().document().text() + "\n");
    // Turns of dragging in a circle and of zooming: twice in, and then twice out.
    const bool drags = i / 25 % 2 == 1;
    const float angle = static_cast<float>(i) / 4;
    if (i == 0 || drags) io.AddMousePosEvent(420 + 40 * std::cos(angle), 250 + 40 * std::sin(angle));
    if (i > 0 && !drags) io.AddMouseWheelEvent(0, i / 100 % 2 == 0 ? 0.5F : -0.5F);
    io.AddMouseButtonEvent(ImGuiMouseButton_Middle, drags);
    times.push_back(desk.frame());
    const snapshot::View after = desk.bench().view();
    moves += before.zoom != after.zoom || before.centre_x != after.centre_x ? 1 : 0;
    std::this_thread::sleep_until(start + refresh);
  }
  if (moves < frames / 2) throw RunError("the view moved in only {} of {} frames", moves, frames);
  print_timing(quantile(times, 0.99),
               fmt::format("median {:.1f} ms, worst {:.1f} ms, on {}", quantile(times, 0.5) * 1000,
                           quantile(times, 1) * 1000, desk.renderer()),
               *desk.bench().report());
}

void time_second_run(const std::string& file, DeviceChoice device) {
  Worker worker;
  const RunRequest request{load_source(file), device, false};
  auto start = Clock::now();
  ask<Report>(worker, request);
  const double first = seconds_since(start);
  start = Clock::now();
  const auto report = ask<Report>(worker, request);
  print_timing(seconds_since(start), fmt::format("the first took {:.2f} s", first), report);
}

void decode_rgba(const char* path) {
  Imf::InputFile file(path);
  const Imath::Box2i window = file.header().dataWindow();
  const Image image = Image::zeroed({Scalar::f32, 4}, {window.max.x + 1, window.max.y + 1});
  Imf::FrameBuffer frame;
  for (int i = 0; const char* name : {"R", "G", "B", "A"})
    frame.insert(name, Imf::Slice::Make(Imf::FLOAT, image.bytes.data() + 4 * i++, window, image.type.bytes()));
  file.setFrameBuffer(frame);
  file.readPixels(0, window.max.y);
}

}  // namespace

std::vector<std::string> task_command(Task task, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {std::filesystem::read_symlink("/proc/self/exe"), std::string(task_argument),
                                       std::string(magic_enum::enum_name(task))});
  return arguments;
}

bool perform_if_task(int argc, const char* const* argv) {
  if (argc != 5 || argv[1] != task_argument) return false;
  const Task task = magic_enum::enum_cast<Task>(argv[2]).value();
  if (task == Task::decode) {
    Imf::setGlobalThreadCount(static_cast<int>(std::thread::hardware_concurrency()));
    std::future<void> other = std::async(std::launch::async, decode_rgba, argv[3]);
    decode_rgba(argv[4]);
    other.get();
    return true;
  }
  const DeviceChoice device = magic_enum::enum_cast<DeviceChoice>(argv[4]).value();
  if (task == Task::second_run) {
    time_second_run(argv[3], device);
    return true;
  }
  if (task == Task::edit_kernel) setenv("CUDA_CACHE_DISABLE", "1", 1);  // NVRTC's own, which outlasts a process
  Desk desk(argv[3], device);
  if (task == Task::start) time_start(desk);
  if (task == Task::edit || task == Task::edit_kernel) time_edits(desk, task == Task::edit_kernel);
  if (task == Task::pan) time_panning(desk);
  return true;
}

}  // namespace texscope::bench
