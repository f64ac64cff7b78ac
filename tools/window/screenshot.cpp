#include "tools/window/screenshot.hpp"

#include <dlfcn.h>
#include <stb_image_write.h>
#include <xcb/xcb.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "tools/reading/output_file.hpp"

namespace ringside::tools {
namespace {

template <typename Reply>
auto owned(Reply* reply) {
  std::unique_ptr<Reply, void (*)(void*)> pointer(reply, std::free);
  if (!pointer)
    throw std::runtime_error("cannot read the window from the screen. Screenshots need X11 or XWayland.");
  return pointer;
}

}  // namespace

HudImage read_from_screen(GLFWwindow* window) {
  // A GLFW that was built for Wayland alone lacks this function.
  const auto x11_window =
      reinterpret_cast<unsigned long (*)(GLFWwindow*)>(dlsym(RTLD_DEFAULT, "glfwGetX11Window"));
  const auto id = static_cast<xcb_window_t>(x11_window != nullptr ? x11_window(window) : 0);
  const std::unique_ptr<xcb_connection_t, void (*)(xcb_connection_t*)> connection(
      xcb_connect(nullptr, nullptr), xcb_disconnect);
  xcb_connection_t* x = connection.get();
  const auto size = owned(xcb_get_geometry_reply(x, xcb_get_geometry(x, id), nullptr));
  const auto screen = owned(xcb_get_geometry_reply(x, xcb_get_geometry(x, size->root), nullptr));
  const auto corner =
      owned(xcb_translate_coordinates_reply(x, xcb_translate_coordinates(x, id, size->root, 0, 0), nullptr));

  // Only the part that lies on the screen can be read.
  const int left = std::max(-corner->dst_x, 0), top = std::max(-corner->dst_y, 0);
  const int width = std::min<int>(size->width, screen->width - corner->dst_x) - left;
  const int height = std::min<int>(size->height, screen->height - corner->dst_y) - top;
  const auto reply = owned(xcb_get_image_reply(
      x, xcb_get_image(x, XCB_IMAGE_FORMAT_Z_PIXMAP, id, left, top, width, height, ~0U), nullptr));
  if ((reply->depth != 24 && reply->depth != 32) ||
      xcb_get_image_data_length(reply.get()) != 4 * width * height) {
    throw std::runtime_error("cannot take a screenshot at this colour depth. Use a 24-bit screen.");
  }
  HudImage image{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)};
  const std::uint8_t* bgrx = xcb_get_image_data(reply.get());
  for (int i = 0; i < width * height; ++i, bgrx += 4)
    image.pixels.push_back(0xff000000 | bgrx[0] << 16 | bgrx[1] << 8 | bgrx[2]);
  return image;
}

void write_png(const HudImage& image, const std::string& path, std::span<const std::string> inputs) {
  std::string png;
  const auto append = [](void* to, void* bytes, int size) {
    static_cast<std::string*>(to)->append(static_cast<char*>(bytes), size);
  };
  const int width = static_cast<int>(image.width), height = static_cast<int>(image.height);
  if (stbi_write_png_to_func(append, &png, width, height, 4, image.pixels.data(), 4 * width) == 0)
    throw std::bad_alloc();
  OutputFile file(path, inputs);
  file.write(png);
  file.commit();
}

}  // namespace ringside::tools
