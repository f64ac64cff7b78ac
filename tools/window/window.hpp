#pragma once

#include <functional>
#include <string>
#include <vector>

#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>

namespace ringside::tools {

// A resizable GLFW window. A process has one at a time.
class Window {
 public:
  Window(const std::string& title, int width, int height);
  ~Window();
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  // Letters come as their capital, whatever the keyboard's layout; other keys as GLFW_KEY_*.
  std::function<void(int key, bool shift)> on_key;
  std::function<void(double steps)> on_scroll;
  std::function<void(bool pressed)> on_left_button;

  // Handles input, waiting for some if `wait`. False once Escape, Q or the close button has been pressed.
  bool poll(bool wait = false);

  GLFWwindow* handle() const { return window_; }
  VkExtent2D size() const;  // in pixels; 0 while minimised
  struct Point {
    double x = 0, y = 0;
  };
  Point pointer() const;  // in pixels

  static std::vector<const char*> vulkan_extensions();

 private:
  static void handle_key(GLFWwindow* window, int key, int scancode, int action, int modifiers);

  GLFWwindow* window_ = nullptr;
};

}  // namespace ringside::tools
