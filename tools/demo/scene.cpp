#include "tools/demo/scene.hpp"

#include <algorithm>
#include <cmath>

#include "overlay/vulkan/pipeline.hpp"

std::string_view embedded_quad_vert(), embedded_planet_frag();

namespace ringside::tools {
namespace {

struct Vector {
  float x, y, z;
};

// As in shaders/planet.frag.
struct View {
  float centre_x, centre_y, pixel, time;
  Vector pole;
  float opacity;
  alignas(16) Vector sun;
  alignas(16) Vector moon;
};
constexpr VkPushConstantRange view_range{VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(View)};

// Leans a direction towards the viewer by `tilt`, and then turns it on the screen by `roll`.
Vector posed(Vector v, float tilt, float roll) {
  const float y = v.y * std::cos(tilt) - v.z * std::sin(tilt),
              z = v.y * std::sin(tilt) + v.z * std::cos(tilt);
  return {v.x * std::cos(roll) - y * std::sin(roll), v.x * std::sin(roll) + y * std::cos(roll), z};
}

View view_at(VkExtent2D size, float time, float opacity) {
  const auto width = static_cast<float>(size.width), height = static_cast<float>(size.height);
  const float tilt = 0.36F + 0.1F * std::sin(time * 0.31F), roll = 0.33F + 0.06F * std::sin(time * 0.23F);
  const float day = -0.95F + 0.3F * std::sin(time * 0.17F), month = time * 0.5F + 2.5F;
  return {0.6F * width,
          0.48F * height,
          1 / std::min(0.29F * height, 0.165F * width),
          time,
          posed({0, 1, 0}, tilt, roll),
          opacity,
          posed({0.92F * std::sin(day), 0.39F, 0.92F * std::cos(day)}, tilt, roll),
          posed({2.55F * std::cos(month), 0, 2.55F * std::sin(month)}, tilt, roll)};
}

}  // namespace

Scene::Scene(const Presenter& presenter)
    : presenter_(presenter),
      objects_(presenter.device()),
      layout_(objects_.make(
          vkCreatePipelineLayout, vkDestroyPipelineLayout,
          {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &view_range})),
      pipeline_(compile(objects_)) {}

VkPipeline Scene::compile(vk::Objects& owner) const {
  return vk::make_triangle_pipeline(presenter_.device(), owner, presenter_.pass(), layout_,
                                    embedded_quad_vert(), embedded_planet_frag());
}

void Scene::compile_again() const {
  vk::Objects discarded(presenter_.device());
  compile(discarded);
}

void Scene::draw(VkCommandBuffer commands, VkExtent2D size, double seconds, std::uint32_t layers) const {
  // Layers are see-through, or a driver could skip all but the last.
  const View view = view_at(size, static_cast<float>(seconds), layers > 1 ? 0.5F : 1);
  const VkViewport viewport{0, 0, static_cast<float>(size.width), static_cast<float>(size.height), 0, 1};
  const VkRect2D scissor{{}, size};
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
  vkCmdSetViewport(commands, 0, 1, &viewport);
  vkCmdSetScissor(commands, 0, 1, &scissor);
  vkCmdPushConstants(commands, layout_, view_range.stageFlags, 0, sizeof view, &view);
  vkCmdDraw(commands, 3, layers, 0, 0);
}

}  // namespace ringside::tools
