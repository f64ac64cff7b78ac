#include "layer/compositing/compositor.hpp"

#include <algorithm>

#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"

namespace ringside {
namespace {

constexpr float margin_at_1080p = 12;
// The game has finished with a swapchain that it destroys, so only our last painting can remain.
constexpr Nanos longest_wait_for_painting = 250 * millisecond;

vk::Encoding encoding_for(const vk::Target& target, vk::Method method, ColorSpace setting) {
  if (setting == ColorSpace::hdr10) return vk::Encoding::hdr10;
  if (setting == ColorSpace::scrgb) return vk::Encoding::scrgb;
  if (setting == ColorSpace::srgb) return vk::encoding_for({.format = target.format}, method);
  return vk::encoding_for(target, method);
}

std::array<float, 2> anchor_of(Position position) {
  const int number = static_cast<int>(position);
  return {static_cast<float>(number % 3) / 2, number < 3 ? 0.0F : 1.0F};
}

void free_retired(Swapchain& swapchain) {
  swapchain.canvases.remove_if([&](const Canvas& canvas) {
    if (!canvas.retired.load() || !canvas.queue.checkpoints.reached(canvas.last_use.load())) return false;
    for (Lane& lane : swapchain.lanes) {
      if (lane.newest == &canvas) lane.newest = nullptr;
    }
    return true;
  });
}

void record_paints(Canvas& canvas, const Swapchain& swapchain) {
  const std::uint64_t presented = swapchain.presented.load();
  for (std::size_t i = 0; i < swapchain.target.images.size(); ++i) {
    if ((presented >> i & 1) == 0 || canvas.paints[i].load() != VK_NULL_HANDLE) continue;
    canvas.paints[i].store(canvas.painter.record_paint(swapchain.target.images[i]));
  }
}

// With both staging buffers still in use, this picture is skipped.
void refill(Canvas& canvas, const HudImage& image) {
  for (std::size_t i = 0; i < canvas.staging_use.size(); ++i) {
    if (!canvas.queue.checkpoints.reached(canvas.staging_use[i].load())) continue;
    canvas.painter.stage(i, image.pixels);
    canvas.staging_use[i].store(Canvas::not_submitted);
    const int replaced = canvas.upload.exchange(static_cast<int>(i));
    if (replaced != Canvas::no_upload) canvas.staging_use[static_cast<std::size_t>(replaced)].store(0);
    return;
  }
}

void give_up(Swapchain& swapchain, std::string_view reason) {
  swapchain.given_up.store(true);
  log::warn(text("the HUD cannot be shown in this window: {}", reason));
}

}  // namespace

void Compositor::add(VkSwapchainKHR handle, vk::Target target, bool deferred_images) {
  const std::lock_guard lock(mutex_);
  swapchains_.push_back(std::make_unique<Swapchain>(vk_, std::move(target), deferred_images));
  table_.insert(bits_of(handle), swapchains_.back().get());
}

void Compositor::remove(VkSwapchainKHR handle) {
  Swapchain* const swapchain = table_.remove(bits_of(handle));
  if (swapchain == nullptr) return;
  const std::lock_guard lock(mutex_);
  const auto owner =
      std::find_if(swapchains_.begin(), swapchains_.end(), [&](auto& s) { return s.get() == swapchain; });
  Remains& remains = remains_.emplace_back(Remains{std::move(*owner), {}});
  swapchains_.erase(owner);
  for (Canvas& canvas : swapchain->canvases) {
    const std::uint64_t last_use = canvas.last_use.load();
    canvas.queue.checkpoints.wait(last_use, longest_wait_for_painting);
    canvas.retired.store(true);
    // The present came after the painting, so only the next checkpoint covers it.
    if (last_use != 0) remains.until.emplace_back(&canvas.queue, last_use + 1);
  }
  sweep();
}

void Compositor::sweep() {
  for (const auto& swapchain : swapchains_) free_retired(*swapchain);
  std::erase_if(remains_, [](const Remains& remains) {
    free_retired(*remains.swapchain);
    return std::all_of(remains.until.begin(), remains.until.end(),
                       [](const auto& use) { return use.first->checkpoints.reached(use.second); });
  });
}

void Compositor::close(bool gpu_done) {
  const std::scoped_lock lock(compiling_, mutex_);
  closed_ = true;
  for (Remains& remains : remains_) swapchains_.push_back(std::move(remains.swapchain));
  if (!gpu_done) {
    for (const auto& swapchain : swapchains_) {
      swapchain->objects.abandon();
      for (Canvas& canvas : swapchain->canvases) canvas.painter.abandon();
    }
    for (const auto& [format, pipeline] : pipelines_) {
      if (pipeline) pipeline->objects.abandon();
    }
  }
  remains_.clear();
  swapchains_.clear();
  pipelines_.clear();
}

VkExtent2D Compositor::tallest_presenting() {
  const std::lock_guard lock(mutex_);
  VkExtent2D tallest{};
  for (const auto& swapchain : swapchains_) {
    if (swapchain->given_up.load() || swapchain->lanes[0].queue.load() == nullptr) continue;
    const VkExtent2D size = vk::upright_size(swapchain->target.size, swapchain->target.transform);
    if (size.height > tallest.height) tallest = size;
  }
  return tallest;
}

std::optional<VkFormat> Compositor::refresh(Swapchain& swapchain, Lane& lane, const Picture& picture) {
  const VkExtent2D size{picture.image.width, picture.image.height};
  Canvas* const kept = lane.newest;
  if (kept != nullptr && !kept->retired.load() && kept->hud_size.width == size.width &&
      kept->hud_size.height == size.height) {
    record_paints(*kept, swapchain);
    refill(*kept, picture.image);
    return std::nullopt;
  }

  Queue& queue = *lane.queue.load();
  const vk::Target& target = swapchain.target;
  const auto method = vk::method_for(target, queue.abilities);
  if (!method) throw std::runtime_error("its queue cannot draw on or copy to images of its format and usage");
  const VkFormat format = *method == vk::Method::quad ? target.format : VK_FORMAT_UNDEFINED;
  const auto pipeline = pipelines_.find(format);
  if (pipeline == pipelines_.end()) return format;
  if (!pipeline->second) throw std::runtime_error("its pipeline could not be made");

  const vk::PushConstants constants{
      vk::place_hud(size, target.size, target.transform, anchor_of(picture.settings.position),
                    static_cast<std::uint32_t>(margin_at_1080p * picture.scale)),
      encoding_for(target, *method, picture.settings.color_space), picture.settings.hdr_white,
      vk::packing_of(target.format).value_or(vk::Packing::rgba8), *method == vk::Method::copy_over};
  if (constants.placement.area.extent.width == 0) return std::nullopt;
  while (swapchain.painted.size() < target.images.size())
    swapchain.painted.push_back(swapchain.objects.semaphore());
  Canvas& canvas = swapchain.canvases.emplace_back(
      *pipeline->second, target, vk::Painter::Plan{queue.family, *method, size, constants}, queue);
  record_paints(canvas, swapchain);
  refill(canvas, picture.image);
  lane.newest = &canvas;
  if (Canvas* unused = lane.offered.exchange(&canvas)) unused->retired.store(true);
  return std::nullopt;
}

std::optional<VkFormat> Compositor::refresh_all(const Picture& picture) {
  const std::lock_guard lock(mutex_);
  sweep();
  for (const auto& swapchain : swapchains_) {
    for (Lane& lane : swapchain->lanes) {
      const Queue* const queue = lane.queue.load();
      if (queue == nullptr || queue->device.lost.load() || swapchain->given_up.load()) continue;
      try {
        if (const auto missing = refresh(*swapchain, lane, picture)) return missing;
      } catch (const std::exception& error) {
        give_up(*swapchain, error.what());
      }
    }
  }
  return std::nullopt;
}

void Compositor::show(const HudImage& image, const Settings& settings, float scale,
                      void (*before_compiling)()) {
  const std::lock_guard lock(compiling_);
  if (closed_) return;
  while (const auto format = refresh_all({image, settings, scale})) {
    std::unique_ptr<vk::Pipeline>& pipeline = pipelines_[*format];
    try {
      before_compiling();
      pipeline = std::make_unique<vk::Pipeline>(vk_, *format);
    } catch (const std::exception& error) {
      log::warn(error.what());
    }
  }
}

}  // namespace ringside
