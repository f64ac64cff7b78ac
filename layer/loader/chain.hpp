#pragma once

#include <vulkan/vk_layer.h>

#include <array>
#include <cstddef>

namespace ringside {

template <typename Struct = VkBaseInStructure>
const Struct* find_in_chain(const void* next, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(next);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Struct*>(link);
}

// The loader's part of a create call's chain, which layers are meant to write to.
template <typename Link>
Link* loader_link(const void* next, VkStructureType type, VkLayerFunction function) {
  const Link* link = find_in_chain<Link>(next, type);
  while (link != nullptr && link->function != function) link = find_in_chain<Link>(link->pNext, type);
  return const_cast<Link*>(link);
}

// Changes a pNext chain without writing to the game's structs or allocating: it copies the links up to the
// one that changes, and shares the rest. That fails if one of those is unknown, since its size is too.
class ChainEditor {
 public:
  // `next` is the pNext field of our own copy of the struct at the chain's head.
  explicit ChainEditor(const void*& next) : next_(next) {}

  // A copy that may be changed, now in the chain; null on failure.
  template <typename Struct>
  Struct* edit(VkStructureType type) {
    const void** link = copy_links_before(type);
    return link != nullptr ? reinterpret_cast<Struct*>(copy_link(link)) : nullptr;
  }

  bool remove(VkStructureType type);

 private:
  const void** copy_links_before(VkStructureType type);
  VkBaseInStructure* copy_link(const void** link);

  const void*& next_;
  std::size_t used_ = 0;
  alignas(8) std::array<std::byte, 4096> copies_;
};

}  // namespace ringside
