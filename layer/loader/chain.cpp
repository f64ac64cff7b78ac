#include "layer/loader/chain.hpp"

#include <vulkan/vk_layer.h>

#include <cstring>
#include <functional>

namespace ringside {
namespace {

std::size_t size_of(VkStructureType type) {
  switch (static_cast<int>(type)) {
#include "struct_sizes.inc"
    case VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO:
      return sizeof(VkLayerDeviceCreateInfo);
    default:
      return 0;
  }
}

}  // namespace

VkBaseInStructure* ChainEditor::copy_link(const void** link) {
  if (std::less_equal<const void*>()(copies_.data(), *link) &&
      std::less<const void*>()(*link, copies_.data() + used_))
    return static_cast<VkBaseInStructure*>(const_cast<void*>(*link));  // a copy from an earlier edit
  const std::size_t size = size_of(static_cast<const VkBaseInStructure*>(*link)->sType);
  if (size == 0 || used_ + size > copies_.size()) return nullptr;
  auto* copy = static_cast<VkBaseInStructure*>(std::memcpy(&copies_[used_], *link, size));
  used_ += (size + 7) / 8 * 8;
  *link = copy;
  return copy;
}

const void** ChainEditor::copy_links_before(VkStructureType type) {
  const void* const wanted = find_in_chain(next_, type);
  if (wanted == nullptr) return nullptr;
  const void** link = &next_;
  while (*link != wanted) {
    VkBaseInStructure* const copy = copy_link(link);
    if (copy == nullptr) return nullptr;
    link = reinterpret_cast<const void**>(&copy->pNext);
  }
  return link;
}

bool ChainEditor::remove(VkStructureType type) {
  const void** link = copy_links_before(type);
  if (link != nullptr) *link = static_cast<const VkBaseInStructure*>(*link)->pNext;
  return link != nullptr;
}

}  // namespace ringside
