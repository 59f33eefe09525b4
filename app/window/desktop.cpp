// Shows the window through GLFW, drawing only while something happens; or draws it into a file.
#include "app/window/desktop.hpp"

#include <glad/glad.h>

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_internal.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "app/widgets/theme.hpp"
#include "app/window/gui.hpp"
#include "core/base/error.hpp"

namespace texscope {
namespace {

/// ImGui needs a few frames to settle its layout after a change.
constexpr int settling_frames = 4;
/// After input, frames go on slowly for this long, so that tooltips can appear.
constexpr double linger_seconds = 0.9;
constexpr double slow_frame_seconds = 0.1;
constexpr double file_poll_seconds = 0.5;

std::string glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

/// Owns GLFW, its window, and that window's GL context.
class NativeWindow {
 public:
  NativeWindow(std::optional<WindowSize> size, const Preferences& preferences) {
    if (glfwInit() != GLFW_TRUE) {
      throw RunError("cannot open a window ({}); `texscope run` and `--screenshot` need no display", glfw_error());
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_MAXIMIZED, !size && preferences.maximized ? GLFW_TRUE : GLFW_FALSE);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "texscope");
    glfwWindowHintString(GLFW_WAYLAND_APP_ID, "texscope");
    const auto [width, height] = size ? *size : remembered_size(preferences);
    handle_ = glfwCreateWindow(width, height, "texscope", nullptr, nullptr);
    if (handle_ == nullptr) {
      const std::string reason = glfw_error();
      glfwTerminate();
      throw RunError("cannot open a window with OpenGL 4.5 ({}); `texscope doctor` may say why", reason);
    }
    glfwSetWindowSizeLimits(handle_, 640, 480, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(handle_);
    glfwSwapInterval(1);
    gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress));
  }
  NativeWindow(const NativeWindow&) = delete;
  NativeWindow& operator=(const NativeWindow&) = delete;
  ~NativeWindow() { glfwTerminate(); }

  GLFWwindow* handle() const { return handle_; }

  /// Wayland scales the framebuffer by itself, and X11 leaves scaling to the program.
  float scale() const {
    float scale = 1;
    if (glfwGetPlatform() != GLFW_PLATFORM_WAYLAND) glfwGetWindowContentScale(handle_, &scale, nullptr);
    return scale;
  }

  void remember_size(Preferences& preferences) const {
    preferences.maximized = glfwGetWindowAttrib(handle_, GLFW_MAXIMIZED) == GLFW_TRUE;
    if (!preferences.maximized) glfwGetWindowSize(handle_, &preferences.width, &preferences.height);
  }

 private:
  static WindowSize remembered_size(const Preferences& preferences) {
    WindowSize screen{1280, 720};
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor()) {
      glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &screen.width, &screen.height);
    }
    const auto fit = [](int remembered, int room, int least) {
      return std::min(room, remembered > 0 ? remembered : std::max(least, room * 7 / 8));
    };
    return {fit(preferences.width, screen.width, 1280), fit(preferences.height, screen.height, 720)};
  }

  GLFWwindow* handle_ = nullptr;
};

/// Passes GLFW's input on to ImGui, and notes the events that ImGui has no part in.
class Events {
 public:
  explicit Events(GLFWwindow* window) {
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    ImGui::GetIO().ConfigInputTextCursorBlink = false;  // It would need frames while nothing happens.
    glfwSetWindowUserPointer(window, this);
    glfwSetWindowRefreshCallback(window, [](GLFWwindow* from) { of(from).stirred = true; });
    glfwSetFramebufferSizeCallback(window, [](GLFWwindow* from, int, int) { of(from).stirred = true; });
    glfwSetWindowCloseCallback(window, [](GLFWwindow* from) { of(from).stirred = true; });
    glfwSetDropCallback(window, [](GLFWwindow* from, int count, const char** paths) {
      of(from).dropped.assign(paths, paths + count);
      of(from).stirred = true;
    });
  }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events() { ImGui_ImplGlfw_Shutdown(); }

  /// Returns whether anything happened.
  bool wait(double seconds) {
    seconds > 0 ? glfwWaitEventsTimeout(seconds) : glfwPollEvents();
    return stirred.exchange(false) || !GImGui->InputEventsQueue.empty();
  }

  /// From any thread.
  void wake() {
    stirred = true;
    glfwPostEmptyEvent();
  }

  std::atomic<bool> stirred = true;
  std::vector<std::string> dropped;

 private:
  static Events& of(GLFWwindow* window) { return *static_cast<Events*>(glfwGetWindowUserPointer(window)); }
};

bool anything_held() { return std::ranges::any_of(ImGui::GetIO().KeysData, &ImGuiKeyData::Down); }

void draw_frame(const NativeWindow& native, const Gui& gui, MainWindow& window) {
  const float scale = native.scale() * window.preferences().zoom;
  if (scale != ImGui::GetStyle().FontScaleDpi) apply_theme(scale);
  ImGui_ImplGlfw_NewFrame();
  gui.frame([&] { window.draw(); });
  gui.paint();
  glfwSwapBuffers(native.handle());
  if (window.title() != glfwGetWindowTitle(native.handle()))
    glfwSetWindowTitle(native.handle(), window.title().c_str());
}

void run_until_closed(const NativeWindow& native, const Gui& gui, Events& events, MainWindow& window) {
  int frames_due = settling_frames;
  double stirred_at = 0;
  double polled_at = 0;
  while (!window.closed()) {
    const bool lingering = glfwGetTime() - stirred_at < linger_seconds || window.busy() || anything_held();
    bool stirred = events.wait(frames_due > 0 ? 0 : lingering ? slow_frame_seconds : file_poll_seconds);
    if (glfwGetTime() - polled_at >= file_poll_seconds) {
      polled_at = glfwGetTime();
      stirred = window.poll() || stirred;
    }
    if (stirred) {
      frames_due = settling_frames;
      stirred_at = glfwGetTime();
    }
    if (frames_due == 0 && !lingering) continue;
    frames_due = std::max(0, frames_due - 1);
    if (!events.dropped.empty()) window.open_files(std::exchange(events.dropped, {}));
    if (glfwWindowShouldClose(native.handle()) == GLFW_TRUE) window.request_close();
    glfwSetWindowShouldClose(native.handle(), GLFW_FALSE);
    draw_frame(native, gui, window);
  }
}

}  // namespace

void show_window(const WindowOptions& options, std::optional<WindowSize> size) {
  std::atomic<Events*> listener = nullptr;
  // It comes first, so that the first run goes on while the window opens; but it has to go before the GL context does.
  auto early = std::make_unique<MainWindow>(options, [&listener] {
    if (Events* events = listener) events->wake();
  });
  const NativeWindow native(size, early->preferences());
  const Gui gui(native.scale());
  Events events(native.handle());
  const std::unique_ptr<MainWindow> owner = std::move(early);
  MainWindow& window = *owner;
  listener = &events;
  window.set_desktop_gl(reinterpret_cast<const char*>(glGetString(GL_VENDOR)),
                        reinterpret_cast<const char*>(glGetString(GL_RENDERER)));
  run_until_closed(native, gui, events, window);
  native.remember_size(window.preferences());
  try {
    if (!options.state_folder.empty()) save_preferences(options.state_folder, window.preferences());
  } catch (const RunError& error) {
    spdlog::warn("the layout will not be remembered: {}", error.what());
  }
}

float natural_scale(WindowSize size) {
  const int halves = std::min(size.width / 960, size.height / 540);
  return std::max(1.F, static_cast<float>(halves) / 2);
}

Screenshot screenshot_of(const WindowOptions& options, WindowSize size) {
  const HeadlessGui gui(size.width, size.height, natural_scale(size));
  MainWindow window(options);
  for (int quiet_frames = 0; quiet_frames < settling_frames; ++quiet_frames) {
    gui.frame([&] { window.draw(); });
    if (!window.busy()) continue;
    quiet_frames = -1;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  const std::optional<Scenario>& scenario = window.bench().document().scenario();
  return {gui.pixels(), window.complaint(), scenario ? files_used(*scenario) : std::vector<std::filesystem::path>()};
}

}  // namespace texscope
