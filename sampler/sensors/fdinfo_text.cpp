#include "sampler/sensors/fdinfo_text.hpp"

#include <algorithm>
#include <array>

#include "sampler/base/text.hpp"
#include "sampler/sensors/host.hpp"

namespace ringside {
namespace {

// Far more than any driver has. It keeps the searches below short whatever the input.
constexpr std::size_t most_entries = 64;

// Null when there are too many.
template <typename Entry>
Entry* entry_named(std::vector<Entry>& entries, std::string Entry::*field, std::string_view name) {
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if ((*entry).*field == name) return &*entry;
  }
  if (name.empty() || entries.size() == most_entries || printable(name) != name) return nullptr;
  entries.emplace_back().*field = name;
  return &entries.back();
}

std::optional<std::uint64_t> quantity(std::string_view value) {
  static constexpr std::array<std::pair<std::string_view, std::uint64_t>, 9> units{{{"", 1},
                                                                                    {"ns", 1},
                                                                                    {"KiB", 1 << 10},
                                                                                    {"MiB", 1 << 20},
                                                                                    {"GiB", 1 << 30},
                                                                                    {"kB", 1 << 10},
                                                                                    {"Hz", 1},
                                                                                    {"KHz", 1'000},
                                                                                    {"MHz", 1'000'000}}};
  const auto number = take_number(value);
  value = trim(value);
  for (const auto& [unit, factor] : units) {
    std::uint64_t product = 0;
    if (number && value == unit && !__builtin_mul_overflow(*number, factor, &product)) return product;
  }
  return std::nullopt;
}

bool take_prefix(std::string_view& input, std::string_view prefix) {
  if (!input.starts_with(prefix)) return false;
  input.remove_prefix(prefix.size());
  return true;
}

// `key` lacks its "drm-". Longer prefixes are tried before those that they begin with.
void read_counter(Fdinfo& info, std::string_view key, std::uint64_t number) {
  using Engine = Fdinfo::Engine;
  using Memory = Client::Memory;
  const auto engine = [&] { return entry_named(info.engines, &Engine::name, common_engine_name(key)); };
  if (take_prefix(key, "engine-capacity-")) {
    if (Engine* found = engine())
      found->capacity = static_cast<unsigned>(std::clamp<std::uint64_t>(number, 1, 1024));
    return;
  }
  using Count = std::optional<std::uint64_t>;
  static constexpr std::array<std::pair<std::string_view, Count Engine::*>, 4> engine_keys{
      {{"engine-", &Engine::nanoseconds},
       {"cycles-", &Engine::cycles},
       {"total-cycles-", &Engine::total_cycles},
       {"maxfreq-", &Engine::top_hertz}}};
  for (const auto& [prefix, field] : engine_keys) {
    if (!take_prefix(key, prefix)) continue;
    if (Engine* found = engine()) found->*field = number;
    return;
  }
  static constexpr std::array<std::pair<std::string_view, Count Memory::*>, 6> memory_keys{
      {{"total-", &Memory::total},
       {"shared-", &Memory::shared},
       {"resident-", &Memory::resident},
       {"memory-", &Memory::resident},
       {"purgeable-", &Memory::purgeable},
       {"active-", &Memory::active}}};
  for (const auto& [prefix, field] : memory_keys) {
    if (!take_prefix(key, prefix)) continue;
    if (Memory* found = entry_named(info.memory, &Memory::region, key)) found->*field = number;
    return;
  }
}

// "vram mem: 17196 kB", "gfx0: 70.59%". Each ring has a line, so a class is their sum, which can pass 100.
void read_early_amdgpu(Fdinfo& info, std::string_view key, std::string_view value) {
  if (key == "pdev") {
    info.pci_address = value;
    info.driver = "amdgpu";
  } else if (key.ends_with(" mem")) {
    read_counter(info, text("resident-{}", key.substr(0, key.size() - 4)), quantity(value).value_or(0));
  } else if (value.ends_with('%')) {
    const auto whole = take_number(value);
    if (!whole) return;
    auto percent = static_cast<double>(*whole);
    // The kernel prints hundredths with no leading zero: 7.5 stands for 7.05.
    if (take_prefix(value, ".")) percent += static_cast<double>(take_number(value).value_or(0)) / 100;
    const std::string_view name = common_engine_name(key.substr(0, key.find_first_of("0123456789")));
    if (auto* engine = entry_named(info.engines, &Fdinfo::Engine::name, name)) {
      engine->percent = engine->percent.value_or(0) + percent;
    }
  }
}

}  // namespace

std::string_view common_engine_name(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 9> names{
      {{"gfx", "render"},
       {"rcs", "render"},
       {"dma", "copy"},
       {"bcs", "copy"},
       {"dec", "video"},
       {"vcs", "video"},
       {"enc", "video-encode"},
       {"vecs", "video-enhance"},
       {"ccs", "compute"}}};
  for (const auto& [own, common] : names) {
    if (name == own) return common;
  }
  return name;
}

std::optional<Fdinfo> parse_fdinfo(std::string_view content) {
  Fdinfo info;
  std::optional<std::uint64_t> pasid;
  while (!content.empty()) {
    const std::string_view line = content.substr(0, content.find('\n'));
    content.remove_prefix(std::min(line.size() + 1, content.size()));
    const auto colon = line.find(':');
    if (colon == std::string_view::npos) continue;
    std::string_view key = line.substr(0, colon);
    const std::string_view value = trim(line.substr(colon + 1));
    if (key == "pasid") {
      pasid = leading_number(value);
    } else if (!take_prefix(key, "drm-")) {
      read_early_amdgpu(info, key, value);
    } else if (key == "driver") {
      info.driver = value;
    } else if (key == "pdev") {
      info.pci_address = value;
    } else if (key == "client-id") {
      info.client_id = leading_number(value);
    } else if (const auto number = quantity(value)) {
      read_counter(info, key, *number);
    }
  }
  if (info.driver.empty()) return std::nullopt;
  if (!info.client_id) info.client_id = pasid;
  return info;
}

}  // namespace ringside
