#include "layer/timing/bracket_block.hpp"

#include <algorithm>
#include <cstring>

namespace ringside {
namespace {

Stamps stamps_of(std::optional<std::uint64_t> start, std::optional<std::uint64_t> finish) {
  return {start.has_value(), start, start ? finish : std::nullopt};
}

VkQueryPool make_queries(const vk::Context& vk, vk::Objects& objects) {
  return objects.make(vk.CreateQueryPool, vk.DestroyQueryPool,
                      {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP,
                       2 * BracketBlock::size});
}

class HostQueryBlock : public BracketBlock {
 public:
  HostQueryBlock(TimedDevice& device, vk::Objects& objects, VkCommandPool pool)
      : device_(device), queries_(make_queries(device.vk, objects)) {
    const auto stamp = [&](VkPipelineStageFlagBits stage, std::uint32_t query) {
      return objects.record(pool, [&](VkCommandBuffer commands) {
        device.vk.CmdWriteTimestamp(commands, stage, queries_, query);
      });
    };
    for (std::uint32_t i = 0; i < size; ++i)
      brackets[i] = {stamp(VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, 2 * i),
                     stamp(VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 2 * i + 1)};
  }

  void clear(std::uint64_t /*first_slot*/) override {
    device_.vk.ResetQueryPoolEXT(device_.vk.device, queries_, 0, 2 * size);
  }

  void read(std::uint32_t first, std::uint64_t /*complete*/, std::span<Stamps> out) const override {
    struct Result {
      std::uint64_t ticks, available;
      std::optional<std::uint64_t> get() const {
        return available != 0 ? std::optional(ticks) : std::nullopt;
      }
    };
    alignas(8) std::array<Result, std::size_t{2} * size> results{};
    const vk::Context& vk = device_.vk;
    vk::check(
        device_.note(vk.GetQueryPoolResults(
            vk.device, queries_, 2 * first, 2 * static_cast<std::uint32_t>(out.size()), sizeof results,
            results.data(), sizeof(Result), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)),
        "reading timestamps");
    for (std::size_t i = 0; i < out.size(); ++i)
      out[i] = stamps_of(results[2 * i].get(), results[2 * i + 1].get());
  }

 private:
  TimedDevice& device_;
  VkQueryPool queries_;
};

class CopiedQueryBlock : public BracketBlock {
 public:
  CopiedQueryBlock(const vk::Context& vk, vk::Objects& objects, VkCommandPool pool)
      : results_(objects.host_buffer(sizeof(Slot) * size, VK_BUFFER_USAGE_TRANSFER_DST_BIT)) {
    const VkQueryPool queries = make_queries(vk, objects);
    for (std::uint32_t i = 0; i < size; ++i) {
      const VkDeviceSize offset = i * sizeof(Slot);
      brackets[i].open = objects.record(pool, [&](VkCommandBuffer commands) {
        vk.CmdResetQueryPool(commands, queries, 2 * i, 2);
        vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, queries, 2 * i);
        // The copy comes only at the end, and a batch that never ends must still show as running.
        vk.CmdFillBuffer(commands, results_.handle, offset + offsetof(Slot, started), 4, 1);
      });
      brackets[i].close = objects.record(pool, [&](VkCommandBuffer commands) {
        vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 2 * i + 1);
        vk.CmdCopyQueryPoolResults(commands, queries, 2 * i, 2, results_.handle, offset,
                                   sizeof(std::uint64_t), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        vk::memory_barrier(vk, commands, {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT},
                           {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT});
      });
    }
  }

  void clear(std::uint64_t /*first_slot*/) override {
    std::memset(results_.mapped, 0xff, sizeof(Slot) * size);
  }

  void read(std::uint32_t first, std::uint64_t complete, std::span<Stamps> out) const override {
    const auto* slots = static_cast<const Slot*>(results_.mapped) + first;
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = read_slot(slots[i], i < complete);
  }

 private:
  // All ones until the GPU writes to it.
  struct Slot {
    std::uint32_t start[2], finish[2];
    std::uint32_t started, padding;
  };

  // The GPU may be writing: every half must have arrived, unless the slot is known to be complete.
  __attribute__((no_sanitize("thread"))) static Stamps read_slot(const volatile Slot& slot, bool complete) {
    constexpr std::uint32_t unwritten = UINT32_MAX;
    const std::uint32_t halves[] = {slot.start[0], slot.start[1], slot.finish[0], slot.finish[1]};
    if (!complete && std::count(halves, halves + 4, unwritten) > 0)
      return {.started = slot.started != unwritten};
    return {true, std::uint64_t{halves[1]} << 32 | halves[0], std::uint64_t{halves[3]} << 32 | halves[2]};
  }

  vk::Buffer results_;
};

class ShaderBlock : public BracketBlock {
 public:
  explicit ShaderBlock(const ShaderClock& clock) : clock_(clock) {
    brackets.fill({clock.take_time(), clock.take_time()});
  }

  void clear(std::uint64_t first_slot) override { first_slot_ = first_slot; }

  void read(std::uint32_t first, std::uint64_t /*complete*/, std::span<Stamps> out) const override {
    std::uint64_t slot = first_slot_ + first;
    for (Stamps& stamps : out) {
      stamps = stamps_of(clock_.time(2 * slot), clock_.time(2 * slot + 1));
      ++slot;
    }
  }

 private:
  const ShaderClock& clock_;
  std::uint64_t first_slot_ = 0;
};

}  // namespace

std::unique_ptr<BracketBlock> make_query_block(TimedDevice& device, vk::Objects& objects,
                                               VkCommandPool pool) {
  if (device.read_back == ReadBack::host_query)
    return std::make_unique<HostQueryBlock>(device, objects, pool);
  return std::make_unique<CopiedQueryBlock>(device.vk, objects, pool);
}

std::unique_ptr<BracketBlock> make_shader_block(const ShaderClock& clock) {
  return std::make_unique<ShaderBlock>(clock);
}

}  // namespace ringside
