#include <cerrno>
#include <stdexcept>

#include "sampler/base/text.hpp"
#include "tools/counters/base/drm_node.hpp"
#include "tools/counters/oa/device.hpp"

namespace ringside::counters {
namespace {

// The kernel's word for one of IGT's formats: from the lowest byte, type, counter select and counter size.
std::uint64_t format_word(const OaSet& set) {
  switch (set.format) {
    case 4:
    case 6:
      return 0x0500;
    case 10:
      return 0x0204;
    case 11:
      return 0x010105;
    default:
      throw std::runtime_error(text("{} has report format {}: update Ringside", set.name, set.format));
  }
}

class XeDevice final : public OaDevice {
 public:
  XeDevice(const std::string& render_node, const std::string& card) : OaDevice(card), node_(render_node) {
    find_units();
    const auto identity = load<std::uint64_t>(node_.query(xe::Query::config).data(), 8);
    const auto gts = node_.query(xe::Query::gt_list);
    if (gts.size() >= 24) streamer_hz_ = load<std::uint32_t>(gts.data(), 20);
    facts_ = {.driver = OaDriver::xe,
              .device_id = static_cast<std::uint32_t>(identity & 0xffff),
              .revision = static_cast<std::uint32_t>(identity >> 16 & 0xff),
              .timestamp_hz = unit_of(xe::OaUnit::render).timestamp_hz,
              .min_hz = card_number("device/tile0/gt0/freq0/min_freq") * 1'000'000,
              .max_hz = card_number("device/tile0/gt0/freq0/max_freq") * 1'000'000,
              .topology = topology()};
  }

  std::optional<Correlation> correlate() const override {
    xe::EngineCycles cycles{.engine = engine_, .clock = CLOCK_MONOTONIC};
    xe::DeviceQuery query{
        .query = xe::Query::engine_cycles, .size = sizeof cycles, .data = address_of(&cycles)};
    if (node_.control(xe::query_request, &query) != 0) return std::nullopt;
    return Correlation{cycles.cpu_time + cycles.cpu_delta / 2, cycles.cycles};
  }

  std::uint64_t report_hz(const OaSet& set) const override { return unit_of(set).timestamp_hz; }

  Bytes read(int stream, const OaSet& set, std::vector<std::uint8_t>& buffer) const override {
    buffer.clear();
    reports_.resize(256 * set.report_size);
    const ssize_t size = ::read(stream, reports_.data(), reports_.size());
    if (size < 0 && errno != EAGAIN && errno != EINTR) {
      xe::StreamStatus status{};
      if (errno != EIO || ioctl(stream, xe::status_request, &status) != 0 || status.status == 0) {
        throw std::runtime_error(text("the OA stream failed: {}", std::strerror(errno)));
      }
      const bool broken = (status.status & (status.buffer_overflow | status.counter_overflow)) != 0;
      append_record(buffer, broken ? RecordHeader::buffer_lost : RecordHeader::report_lost);
    }
    const Bytes bare = Bytes(reports_).first(std::max<ssize_t>(size, 0));
    for (std::size_t offset = 0; offset + set.report_size <= bare.size(); offset += set.report_size) {
      append_record(buffer, RecordHeader::report, bare.subspan(offset, set.report_size));
    }
    return buffer;
  }

 private:
  void find_units() {
    const auto answer = node_.query(xe::Query::oa_units);
    for (std::size_t offset = 16; offset + sizeof(xe::OaUnit) <= answer.size();) {
      const auto unit = load<xe::OaUnit>(answer.data(), offset);
      offset += sizeof unit;
      if (unit.engines > (answer.size() - offset) / sizeof(xe::Engine)) break;
      if (units_.empty() && unit.engines > 0) engine_ = load<xe::Engine>(answer.data(), offset);
      offset += unit.engines * sizeof(xe::Engine);
      units_.push_back(unit);
    }
  }

  const xe::OaUnit& unit_of(xe::OaUnit::Type type) const {
    for (const xe::OaUnit& unit : units_) {
      if (unit.type == type && unit.timestamp_hz != 0) return unit;
    }
    throw std::runtime_error("the xe driver offers no such OA unit here, as in a virtual machine");
  }
  const xe::OaUnit& unit_of(const OaSet& set) const {
    return unit_of(set.is_media() ? xe::OaUnit::media : xe::OaUnit::render);
  }

  std::vector<std::uint8_t> topology() const {
    const auto answer = node_.query(xe::Query::topology);
    std::uint64_t subslices = 0, eus = 0;
    for (std::size_t offset = 0; offset + sizeof(xe::TopologyMask) <= answer.size();) {
      const auto mask = load<xe::TopologyMask>(answer.data(), offset);
      offset += sizeof mask;
      if (mask.size > answer.size() - offset) break;
      std::uint64_t bits = 0;
      std::memcpy(&bits, answer.data() + offset, std::min<std::size_t>(mask.size, sizeof bits));
      offset += mask.size;
      if (mask.gt != 0) continue;
      if (mask.type == mask.geometry || mask.type == mask.compute) subslices |= bits;
      if (mask.type == mask.eus || mask.type == mask.simd16_eus) eus |= bits;
    }
    return make_topology(subslices, static_cast<std::uint32_t>(eus));
  }

  int observe(xe::Observation::Operation operation, const void* parameter) const {
    xe::Observation request{.operation = operation, .parameter = address_of(parameter)};
    return node_.control(xe::observation_request, &request);
  }

  int add_config(const OaSet& set) const override {
    std::vector<std::uint32_t> registers;
    for (const auto part : {set.mux, set.boolean, set.flex}) {
      registers.insert(registers.end(), part.begin(), part.end());
    }
    xe::OaConfig config{.register_count = static_cast<std::uint32_t>(registers.size() / 2),
                        .registers = address_of(registers.data())};
    set.guid.copy(config.guid, sizeof config.guid);
    return observe(xe::Observation::add_config, &config);
  }

  int open_stream(const OaSet& set, std::uint64_t config, unsigned exponent) const override {
    xe::Property properties[] = {{.id = xe::Property::unit, .value = unit_of(set).id},
                                 {.id = xe::Property::sample, .value = 1},
                                 {.id = xe::Property::set, .value = config},
                                 {.id = xe::Property::format, .value = format_word(set)},
                                 {.id = xe::Property::exponent, .value = exponent}};
    for (std::size_t i = 1; i < std::size(properties); ++i)
      properties[i - 1].next = address_of(&properties[i]);
    return observe(xe::Observation::open_stream, properties);
  }

  DrmNode node_;
  std::vector<xe::OaUnit> units_;
  xe::Engine engine_{};
  mutable std::vector<std::uint8_t> reports_;
};

}  // namespace

std::unique_ptr<OaDevice> open_xe_device(const std::string& render_node, const std::string& card) {
  return std::make_unique<XeDevice>(render_node, card);
}

}  // namespace ringside::counters
