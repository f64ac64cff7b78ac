#include "tools/window/window.hpp"

#include <cstdlib>
#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside::tools {
namespace {

Window& owner_of(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

[[noreturn]] void fail_to_open() {
  const char* cause = nullptr;
  glfwGetError(&cause);
  const std::string message = text("cannot open a window ({}). Run this on a desktop, or under xvfb-run.",
                                   printable(cause != nullptr ? cause : "no reason given"));
  glfwTerminate();
  throw std::runtime_error(message);
}

}  // namespace

Window::Window(const std::string& title, int width, int height) {
#ifdef GLFW_PLATFORM_X11
  // Screenshots need X11.
  if (std::getenv("DISPLAY") != nullptr) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
  if (glfwInit() != GLFW_TRUE) fail_to_open();
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  window_ = glfwCreateWindow(width, height, title.c_str(), nullptr, nullptr);
  if (window_ == nullptr) fail_to_open();
  glfwSetWindowUserPointer(window_, this);
  glfwSetKeyCallback(window_, handle_key);
  glfwSetScrollCallback(window_, [](GLFWwindow* window, double, double steps) {
    if (const auto& handler = owner_of(window).on_scroll) handler(steps);
  });
  glfwSetMouseButtonCallback(window_, [](GLFWwindow* window, int button, int action, int) {
    const auto& handler = owner_of(window).on_left_button;
    if (handler && button == GLFW_MOUSE_BUTTON_LEFT) handler(action == GLFW_PRESS);
  });
}

Window::~Window() { glfwTerminate(); }

void Window::handle_key(GLFWwindow* window, int key, int scancode, int action, int modifiers) {
  // Keys with Ctrl are the HUD's.
  if (action == GLFW_RELEASE || (modifiers & GLFW_MOD_CONTROL) != 0) return;
  const char* name = glfwGetKeyName(key, scancode);
  if (name != nullptr && name[0] >= 'a' && name[0] <= 'z') key = name[0] - 'a' + 'A';
  if (key == GLFW_KEY_ESCAPE || key == 'Q') return glfwSetWindowShouldClose(window, GLFW_TRUE);
  if (const auto& handler = owner_of(window).on_key) handler(key, (modifiers & GLFW_MOD_SHIFT) != 0);
}

bool Window::poll(bool wait) {
  const VkExtent2D pixels = size();
  if (wait) {
    glfwWaitEvents();
  } else if (pixels.width == 0 || pixels.height == 0) {
    glfwWaitEventsTimeout(0.1);
  } else {
    glfwPollEvents();
  }
  return glfwWindowShouldClose(window_) == GLFW_FALSE;
}

VkExtent2D Window::size() const {
  int width = 0, height = 0;
  glfwGetFramebufferSize(window_, &width, &height);
  return {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)};
}

Window::Point Window::pointer() const {
  Point point;
  int width = 0;
  glfwGetCursorPos(window_, &point.x, &point.y);
  glfwGetWindowSize(window_, &width, nullptr);
  const double density = width > 0 ? size().width / static_cast<double>(width) : 1;
  return {point.x * density, point.y * density};
}

std::vector<const char*> Window::vulkan_extensions() {
  std::uint32_t count = 0;
  const char** names = glfwGetRequiredInstanceExtensions(&count);
  if (names == nullptr) {
    throw std::runtime_error(
        "no Vulkan driver can draw to this display. Install one, such as mesa-vulkan-drivers.");
  }
  return {names, names + count};
}

}  // namespace ringside::tools
