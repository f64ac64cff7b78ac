#include "tools/view/spool.hpp"

#include <fcntl.h>
#include <zstd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <type_traits>

#include "sampler/base/text.hpp"

namespace ringside::tools {
namespace {

// Only this process reads what it wrote, so plain records are stored as they lie in memory. One list of
// fields serves both directions.
template <typename Archive, typename Record>
void transfer(Archive& archive, Record& record) {
  using Type = std::remove_const_t<Record>;
  const auto each = [&](auto&... fields) { (transfer(archive, fields), ...); };
  if constexpr (std::is_trivially_copyable_v<Type>) {
    archive.bytes(&record, sizeof record);
  } else if constexpr (std::is_same_v<Type, SeriesRef>) {
    archive.series(record);
  } else if constexpr (std::is_same_v<Type, Segment>) {
    each(record.past.queues, record.past.readings, record.past.frames, record.frames, record.submissions,
         record.windows, record.readings, record.client_lists, record.moments);
  } else if constexpr (std::is_same_v<Type, QueueInfo>) {
    each(record.id, record.name, record.no_busy_reason, record.no_depths_reason);
  } else if constexpr (std::is_same_v<Type, Reading>) {
    each(record.series, record.time, record.value, record.reason);
  } else if constexpr (std::is_same_v<Type, ClientList>) {
    each(record.time, record.scope, record.clients);
  } else if constexpr (std::is_same_v<Type, Client>) {
    each(record.device, record.id, record.pid, record.name, record.is_game, record.engines, record.memory);
  } else if constexpr (std::is_same_v<Type, Client::Engine>) {
    each(record.name, record.busy_percent, record.total_runtime, record.capacity);
  } else if constexpr (std::is_same_v<Type, Client::Memory>) {
    each(record.region, record.total, record.shared, record.resident, record.purgeable, record.active);
  } else {
    std::size_t size = record.size();
    each(size);
    if constexpr (!std::is_const_v<Record>) record.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename Type::value_type>) {
      if (size > 0) archive.bytes(record.data(), size * sizeof record[0]);
    } else {
      for (auto& item : record) each(item);
    }
  }
}

struct Packer {
  std::map<const Series*, SeriesRef>& known_series;
  std::string packed;

  void bytes(const void* from, std::size_t size) { packed.append(static_cast<const char*>(from), size); }
  void series(const SeriesRef& series) {
    const void* address = known_series.try_emplace(series.get(), series).first->first;
    bytes(&address, sizeof address);
  }
};

struct Unpacker {
  const std::map<const Series*, SeriesRef>& known_series;
  const char* next;

  void bytes(void* to, std::size_t size) {
    std::memcpy(to, next, size);
    next += size;
  }
  void series(SeriesRef& series) {
    const void* address = nullptr;
    bytes(&address, sizeof address);
    series = known_series.at(static_cast<const Series*>(address));
  }
};

std::runtime_error failure(const std::string& folder, const char* cause) {
  return std::runtime_error(
      text("cannot keep a working copy in {}: {}. Set TMPDIR to a folder with room.", folder, cause));
}

}  // namespace

Spool::Spool() {
  // /tmp is often held in memory.
  const char* chosen = std::getenv("TMPDIR");
  folder_ = chosen != nullptr && *chosen != 0 ? chosen : "/var/tmp";
  std::string path = folder_ + "/ringside-view-XXXXXX";
  file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
  if (!file_) throw failure(folder_, std::strerror(errno));
  unlink(path.c_str());
}

void Spool::append(const Segment& segment) {
  Packer packer{series_};
  transfer(packer, segment);
  std::string compressed(ZSTD_compressBound(packer.packed.size()), 0);
  const std::size_t size =
      ZSTD_compress(compressed.data(), compressed.size(), packer.packed.data(), packer.packed.size(), -1);
  if (ZSTD_isError(size) != 0) throw failure(folder_, ZSTD_getErrorName(size));
  const std::int64_t offset =
      places_.empty() ? 0 : places_.back().offset + static_cast<std::int64_t>(places_.back().size);
  errno = ENOSPC;  // what a short write means
  if (pwrite(file_.get(), compressed.data(), size, offset) != static_cast<ssize_t>(size)) {
    throw failure(folder_, std::strerror(errno));
  }
  places_.push_back({offset, size, packer.packed.size()});
}

Segment Spool::load(std::size_t index) const {
  const Place& place = places_.at(index);
  std::string compressed(place.size, 0), packed(place.full_size, 0);
  if (pread(file_.get(), compressed.data(), place.size, place.offset) != static_cast<ssize_t>(place.size) ||
      ZSTD_decompress(packed.data(), packed.size(), compressed.data(), compressed.size()) != packed.size()) {
    throw failure(folder_, "it cannot be read back");
  }
  Unpacker unpacker{series_, packed.data()};
  Segment segment;
  transfer(unpacker, segment);
  return segment;
}

}  // namespace ringside::tools
