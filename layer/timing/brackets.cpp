#include "layer/timing/brackets.hpp"

#include <algorithm>
#include <cstring>

namespace ringside {
namespace {

// Where the GPU puts a slot's results when it copies them. All ones until it does.
struct MappedSlot {
  std::uint32_t start[2], finish[2];
  std::uint32_t started, padding;
};
constexpr std::uint32_t unwritten = UINT32_MAX;

// The GPU may be writing: every half must have arrived, unless the slot is known to be complete.
__attribute__((no_sanitize("thread"))) Stamps read_mapped(const volatile MappedSlot& slot, bool complete) {
  const std::uint32_t halves[] = {slot.start[0], slot.start[1], slot.finish[0], slot.finish[1]};
  if (!complete && std::count(halves, halves + 4, unwritten) > 0)
    return {.started = slot.started != unwritten};
  return {true, std::uint64_t{halves[1]} << 32 | halves[0], std::uint64_t{halves[3]} << 32 | halves[2]};
}

}  // namespace

struct Brackets::Block {
  VkQueryPool queries = VK_NULL_HANDLE;
  vk::Buffer results;
  std::array<Bracket, block_size> brackets{};
};

Brackets::Brackets(TimedDevice& device, std::uint32_t family)
    : device_(device), family_(family), objects_(device.vk) {}
Brackets::~Brackets() = default;

std::unique_ptr<Brackets::Block> Brackets::make_block() {
  const vk::Context& vk = device_.vk;
  const bool copying = device_.read_back == ReadBack::mapped_memory;
  if (pool_ == VK_NULL_HANDLE) pool_ = objects_.command_pool(family_);
  auto block = std::make_unique<Block>();
  const VkQueryPool queries = block->queries = objects_.make(
      vk.CreateQueryPool, vk.DestroyQueryPool,
      {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2 * block_size});
  if (copying)
    block->results = objects_.host_buffer(sizeof(MappedSlot) * block_size, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  const VkBuffer results = block->results.handle;

  for (std::uint32_t i = 0; i < block_size; ++i) {
    const VkDeviceSize offset = i * sizeof(MappedSlot);
    block->brackets[i].open = objects_.record(pool_, [&](VkCommandBuffer commands) {
      if (copying) vk.CmdResetQueryPool(commands, queries, 2 * i, 2);
      vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, queries, 2 * i);
      // The copy comes only at the end, and a batch that never ends must still show as running.
      if (copying) vk.CmdFillBuffer(commands, results, offset + offsetof(MappedSlot, started), 4, 1);
    });
    block->brackets[i].close = objects_.record(pool_, [&](VkCommandBuffer commands) {
      vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 2 * i + 1);
      if (!copying) return;
      vk.CmdCopyQueryPoolResults(commands, queries, 2 * i, 2, results, offset, sizeof(std::uint64_t),
                                 VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
      vk::memory_barrier(vk, commands, {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT},
                         {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT});
    });
  }
  return block;
}

void Brackets::supply(std::unique_ptr<Block> block) {
  const vk::Context& vk = device_.vk;
  if (device_.read_back == ReadBack::mapped_memory) {
    std::memset(block->results.mapped, 0xff, sizeof(MappedSlot) * block_size);
  } else {
    vk.ResetQueryPoolEXT(vk.device, block->queries, 0, 2 * block_size);
  }
  const std::uint64_t first = supplied_.load(std::memory_order_relaxed);
  std::copy(block->brackets.begin(), block->brackets.end(), &supply_[first % supply_.size()]);
  blocks_[first / block_size % most_blocks] = std::move(block);
  supplied_.store(first + block_size, std::memory_order_release);
}

void Brackets::restock(std::uint64_t done_with, std::uint32_t wanted) {
  for (; recycled_ + block_size <= done_with; recycled_ += block_size) {
    supply(std::move(blocks_[recycled_ / block_size % most_blocks]));
  }
  while (available() < wanted && supplied_.load(std::memory_order_relaxed) - recycled_ < supply_.size()) {
    supply(make_block());
  }
}

std::uint32_t Brackets::read(std::uint64_t slot, std::uint64_t finished,
                             std::array<Stamps, block_size>& out) const {
  const Block& block = *blocks_[slot / block_size % most_blocks];
  const auto first = static_cast<std::uint32_t>(slot % block_size);
  const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(block_size - first, used() - slot));
  if (device_.read_back == ReadBack::mapped_memory) {
    const auto* slots = static_cast<const MappedSlot*>(block.results.mapped);
    for (std::uint32_t i = 0; i < count; ++i) out[i] = read_mapped(slots[first + i], slot + i < finished);
    return count;
  }
  struct Result {
    std::uint64_t ticks, available;
    std::optional<std::uint64_t> get() const { return available != 0 ? std::optional(ticks) : std::nullopt; }
  };
  alignas(8) std::array<Result, 2 * block_size> results{};
  const vk::Context& vk = device_.vk;
  vk::check(device_.note(vk.GetQueryPoolResults(
                vk.device, block.queries, 2 * first, 2 * count, sizeof results, results.data(),
                sizeof(Result), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)),
            "reading timestamps");
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto start = results[2 * i].get();
    out[i] = {start.has_value(), start, start ? results[2 * i + 1].get() : std::nullopt};
  }
  return count;
}

}  // namespace ringside
