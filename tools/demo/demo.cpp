#include "tools/demo/demo.hpp"

#include <algorithm>

#include "overlay/panels/page.hpp"
#include "sampler/base/text.hpp"
#include "tools/window/screenshot.hpp"

namespace ringside::tools {
namespace {

// The bar under the scene: the keys, and what to look for.
class Caption {
 public:
  const HudImage& draw(Load load, VkExtent2D window) {
    using namespace overlay;
    if (image_.width == window.width && load == load_) return image_;
    load_ = load;
    canvas_.begin(std::max(static_cast<float>(window.width) / 1280, 0.85F), palette::background);
    const float width = static_cast<float>(window.width) / canvas_.scale();
    float x = margin;
    for (std::size_t i = 0; i < load_texts.size(); ++i) {
      const std::string words = text(" {} {} ", i + 1, load_texts[i].name);
      const bool chosen = i == static_cast<std::size_t>(load);
      canvas_.fill({x, 7, canvas_.width_of(words), line_height + 1}, chosen ? palette::text : palette::track);
      x = canvas_.write(x, 7, words, chosen ? palette::background : palette::label) + 6;
    }
    constexpr std::string_view hotkeys =
        "Ctrl+Shift+  O hide   P next preset   K capture   L save the last 30 s";
    if (x + canvas_.width_of(hotkeys) + 2 * margin < width)
      canvas_.write_right(width - margin, 7, hotkeys, palette::faint);
    canvas_.write(margin, 30,
                  keep_start(load_texts[static_cast<std::size_t>(load)].lesson, cells_in(width - 2 * margin)),
                  palette::text);
    canvas_.finish(width, 53, image_);
    return image_;
  }

 private:
  overlay::Canvas canvas_;
  HudImage image_;
  Load load_ = Load::normal;
};

}  // namespace

void play_demo(const DemoOptions& options) {
  Load load = options.load;
  const auto title = [&load] {
    return text("Ringside demo: {}", load_texts[static_cast<std::size_t>(load)].name);
  };
  Window window(title(), 1280, 720);
  window.on_key = [&](int key, bool) {
    const int number = key - (key >= GLFW_KEY_KP_1 ? GLFW_KEY_KP_1 : GLFW_KEY_1);
    if (number < 0 || number >= std::ssize(load_texts)) return;
    load = static_cast<Load>(number);
    glfwSetWindowTitle(window.handle(), title().c_str());
  };
  Presenter presenter(window);
  const Scene scene(presenter);
  Loads loads(presenter, scene);
  Caption caption;

  const Nanos start = now();
  for (double seconds = 0; window.poll() && (!options.seconds || seconds < *options.seconds);) {
    seconds = to_seconds(now() - start);
    // Presenting is what holds the loads back, and a minimised window does not present.
    if (window.size().width == 0 || window.size().height == 0) continue;
    loads.apply(load);
    presenter.show([&](VkCommandBuffer commands, VkExtent2D size) { scene.draw(commands, size, seconds); },
                   caption.draw(load, window.size()));
  }
  if (!options.screenshot.empty()) write_png(read_from_screen(window.handle()), options.screenshot);
  if (options.after_last_frame) options.after_last_frame();
}

}  // namespace ringside::tools
