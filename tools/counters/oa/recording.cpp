#include "tools/counters/oa/recording.hpp"

#include <cmath>
#include <stdexcept>

#include "sampler/base/text.hpp"

namespace ringside::counters {
namespace {

enum Kind : std::uint32_t { version_record, device_record, topology_record, correlation_record };
constexpr std::uint32_t type_of(Kind kind, OaDriver driver) {
  return kind + (driver == OaDriver::xe ? 4 : 65536);
}
constexpr std::uint32_t format_version = 1;

struct DeviceRecord {
  std::uint64_t timestamp_hz;
  std::uint32_t id, revision, min_hz, max_hz, engine_class, engine_instance, format;
  char set[256], guid[40];
  std::uint32_t padding;
};
static_assert(sizeof(DeviceRecord) == 336);

template <typename Payload>
Payload payload_of(Bytes record) {
  if (record.size() < sizeof(RecordHeader) + sizeof(Payload)) {
    throw std::runtime_error("the OA recording has a damaged record: record it again");
  }
  return load<Payload>(record.data(), sizeof(RecordHeader));
}

void read_device(const DeviceRecord& device, OaRecording& recording) {
  OaFacts& facts = recording.facts;
  facts.device_id = device.id;
  facts.revision = device.revision;
  facts.timestamp_hz = device.timestamp_hz;
  facts.min_hz = device.min_hz;
  facts.max_hz = device.max_hz;
  recording.set.assign(device.set, strnlen(device.set, sizeof device.set));
  recording.guid.assign(device.guid, strnlen(device.guid, sizeof device.guid));
}

// Where the library halves timestamps it counts in the command streamer's ticks. IGT's recorder stores the
// OA unit's frequency all the same, which the correlations give away.
bool stores_double_frequency(const OaRecording& recording) {
  if (recording.correlations.size() < 2) return false;
  const Correlation &first = recording.correlations.front(), &last = recording.correlations.back();
  const double ticks = static_cast<double>(last.gpu_ticks - first.gpu_ticks);
  const double seconds = static_cast<double>(last.cpu_time - first.cpu_time) / second;
  return std::abs(static_cast<double>(recording.facts.timestamp_hz) * seconds - 2 * ticks) < 0.2 * ticks;
}

}  // namespace

std::vector<std::uint8_t> recording_header(const OaFacts& facts, const OaSet& set) {
  DeviceRecord device{.timestamp_hz = facts.timestamp_hz,
                      .id = facts.device_id,
                      .revision = facts.revision,
                      .min_hz = static_cast<std::uint32_t>(facts.min_hz),
                      .max_hz = static_cast<std::uint32_t>(facts.max_hz),
                      .engine_class = set.is_media() ? 2U : 0U,
                      .format = static_cast<std::uint32_t>(set.format)};
  set.name.copy(device.set, sizeof device.set - 1);
  set.guid.copy(device.guid, sizeof device.guid - 1);
  std::vector<std::uint8_t> out;
  append_record(out, type_of(version_record, facts.driver), bytes_of(format_version));
  append_record(out, type_of(device_record, facts.driver), bytes_of(device));
  append_record(out, type_of(topology_record, facts.driver), facts.topology);
  return out;
}

void append_correlation(std::vector<std::uint8_t>& out, OaDriver driver, const Correlation& correlation) {
  append_record(out, type_of(correlation_record, driver), bytes_of(correlation));
}

bool is_oa_recording(Bytes start) {
  if (start.size() < sizeof(RecordHeader)) return false;
  const auto header = load<RecordHeader>(start.data(), 0);
  return header.size == 16 && header.padding == 0 &&
         (header.type == type_of(version_record, OaDriver::i915) ||
          header.type == type_of(version_record, OaDriver::xe));
}

void continue_oa_recording(OaRecording& recording, Bytes records) {
  const OaDriver driver = recording.facts.driver;
  for (Bytes record = take_record(records); !record.empty(); record = take_record(records)) {
    const auto type = load<std::uint32_t>(record.data(), 0);
    if (type == type_of(version_record, driver)) {
      const auto version = payload_of<std::uint32_t>(record);
      if (version != format_version) {
        throw std::runtime_error(text("the OA recording has version {}: update Ringside", version));
      }
    } else if (type == type_of(device_record, driver)) {
      if (!recording.set.empty()) throw std::runtime_error("the file holds several OA recordings: split it");
      read_device(payload_of<DeviceRecord>(record), recording);
    } else if (type == type_of(topology_record, driver)) {
      recording.facts.topology.assign(record.begin() + sizeof(RecordHeader), record.end());
    } else if (type == type_of(correlation_record, driver)) {
      recording.correlations.push_back(payload_of<Correlation>(record));
    }
  }
}

OaRecording parse_oa_recording(Bytes start) {
  if (!is_oa_recording(start)) throw std::runtime_error("this is not an OA recording");
  OaRecording recording;
  const bool is_xe = load<std::uint32_t>(start.data(), 0) == type_of(version_record, OaDriver::xe);
  recording.facts.driver = is_xe ? OaDriver::xe : OaDriver::i915;
  continue_oa_recording(recording, start);
  const std::uint64_t hz = recording.facts.timestamp_hz;
  if (recording.set.empty() || recording.facts.topology.empty() || hz < 1'000'000 || hz > 1'000'000'000) {
    throw std::runtime_error("the OA recording does not describe its GPU and metric set: record it again");
  }
  count_units(recording.facts);
  return recording;
}

OaSelection recorded_metrics(const OaRecording& recording) {
  auto catalogue = std::make_shared<OaCatalogue>(recording.facts);
  if (catalogue->halves_time() && stores_double_frequency(recording)) {
    OaFacts facts = recording.facts;
    facts.timestamp_hz /= 2;
    catalogue = std::make_shared<OaCatalogue>(facts);
  }
  const std::string all = "all";
  OaSelection selection = select_metrics(catalogue, recording.set, {&all, 1});
  if (selection.set->guid != recording.guid) {
    throw std::runtime_error(
        text("{} was recorded with another definition ({}): read it with the "
             "intel-gpu-tools release that recorded it",
             recording.set, recording.guid));
  }
  return selection;
}

OaReplay::OaReplay(const OaSelection& selection, Visitor visit)
    : visit_(std::move(visit)),
      decoder_(*selection.catalogue, *selection.set),
      tick_(1e9 / static_cast<double>(selection.catalogue->facts().timestamp_hz
                                      << selection.catalogue->halves_time())) {}

void OaReplay::add(Bytes records) {
  for (Bytes record = take_record(records); !record.empty(); record = take_record(records)) {
    const OaStep* step = decoder_.decode(record);
    if (step == nullptr) continue;
    ticks_ += step->timestamp - previous_.value_or(step->timestamp);
    previous_ = step->timestamp;
    visit_(std::llround(static_cast<double>(ticks_) * tick_), *step);
  }
}

}  // namespace ringside::counters
