#include "tools/counters/oa/facts.hpp"

#include <bit>
#include <stdexcept>

namespace ringside::counters {
namespace {

struct TopologyHeader {
  std::uint16_t flags, slices, subslices, eus, subslice_offset, subslice_stride, eu_offset, eu_stride;
};

// Chips by the high byte of their PCI id.
struct Family {
  std::uint32_t id;
  unsigned generation, subslices, eus;
  OaDriver driver = OaDriver::i915;
};

Family family_of(std::uint32_t device_id) {
  constexpr Family families[] = {{0x04, 7, 2, 10},
                                 {0x0a, 7, 2, 10},
                                 {0x0c, 7, 2, 10},
                                 {0x0d, 7, 2, 10},
                                 {0x8a, 11, 8, 8},
                                 {0x45, 11, 4, 8},
                                 {0x4e, 11, 4, 8},
                                 {0x9a, 12, 6, 16},
                                 {0x46, 12, 6, 16},
                                 {0x49, 12, 6, 16},
                                 {0x4c, 12, 2, 16},
                                 {0xa7, 12, 6, 16},
                                 {0x4f, 12, 32, 16},
                                 {0x56, 12, 32, 16},
                                 {0x7d, 12, 8, 16},
                                 {0xb6, 12, 4, 16},
                                 {0x64, 20, 8, 8, OaDriver::xe},
                                 {0xe2, 20, 20, 8, OaDriver::xe},
                                 {0xb0, 30, 12, 8, OaDriver::xe}};
  for (const Family& family : families) {
    if (family.id == device_id >> 8) return family;
  }
  return {device_id >> 8, 9, 3, 8};
}

std::uint16_t bytes_for(unsigned bits) { return (bits + 7) / 8; }

}  // namespace

std::vector<std::uint8_t> make_topology(std::uint64_t subslice_mask, std::uint32_t eu_mask) {
  TopologyHeader header{.slices = 1,
                        .subslices = static_cast<std::uint16_t>(std::bit_width(subslice_mask)),
                        .eus = static_cast<std::uint16_t>(std::bit_width(eu_mask)),
                        .subslice_offset = 1};
  header.subslice_stride = bytes_for(header.subslices);
  header.eu_offset = header.subslice_offset + header.subslice_stride;
  header.eu_stride = bytes_for(header.eus);

  std::vector<std::uint8_t> topology(bytes_of(header).begin(), bytes_of(header).end());
  topology.push_back(1);
  append(topology, bytes_of(subslice_mask).first(header.subslice_stride));
  for (unsigned subslice = 0; subslice < header.subslices; ++subslice) {
    const std::uint32_t eus = (subslice_mask >> subslice & 1) != 0 ? eu_mask : 0;
    append(topology, bytes_of(eus).first(header.eu_stride));
  }
  return topology;
}

UnitCounts count_units(const OaFacts& facts) {
  const auto require = [](bool holds) {
    if (!holds) throw std::runtime_error("the GPU's topology is damaged, or larger than IGT's library takes");
  };
  require(facts.topology.size() > sizeof(TopologyHeader));
  const auto header = load<TopologyHeader>(facts.topology.data(), 0);
  const Bytes masks = Bytes(facts.topology).subspan(sizeof header);
  const std::uint64_t slices = header.slices;
  const std::uint64_t subslice_bytes = slices * header.subslice_stride;
  const std::uint64_t eu_bytes = slices * header.subslices * header.eu_stride;
  require(slices >= 1 && slices <= 8 && subslice_bytes <= 6 && eu_bytes <= 96);
  require(header.subslice_stride >= bytes_for(header.subslices) && header.eu_stride >= bytes_for(header.eus));
  require(header.subslice_offset + subslice_bytes <= masks.size());
  require(header.eu_offset + eu_bytes <= masks.size());

  const auto bits = [&](std::size_t offset, std::size_t size) {
    unsigned count = 0;
    for (const std::uint8_t byte : masks.subspan(offset, size)) count += std::popcount(byte);
    return count;
  };
  const UnitCounts counts{bits(0, 1), bits(header.subslice_offset, subslice_bytes),
                          bits(header.eu_offset, eu_bytes)};
  require(counts.slices > 0 && counts.subslices > 0 && counts.eus > 0);
  return counts;
}

OaFacts assumed_facts(std::uint32_t device_id) {
  const Family family = family_of(device_id);
  return {.driver = family.driver,
          .device_id = device_id,
          .revision = 7,  // a production stepping: early ones lack some sets
          .timestamp_hz = 12'000'000,
          .topology = make_topology((std::uint64_t{1} << family.subslices) - 1, (1U << family.eus) - 1)};
}

bool is_gen12_or_later(std::uint32_t device_id) { return family_of(device_id).generation >= 12; }

}  // namespace ringside::counters
