#include "sampler/client_table.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace ringside {
namespace {

template <typename Number>
void add_to(std::optional<Number>& sum, const std::optional<Number>& more) {
  if (more) sum = sum.value_or(0) + *more;
}

void merge_into(Client& process, const Client& client) {
  process.is_game |= client.is_game;
  for (const Client::Engine& engine : client.engines) {
    const auto same = std::find_if(process.engines.begin(), process.engines.end(),
                                   [&](const Client::Engine& other) { return other.name == engine.name; });
    if (same == process.engines.end()) {
      process.engines.push_back(engine);
      continue;
    }
    add_to(same->busy_percent, engine.busy_percent);
    if (!known(same->total_runtime)) {
      same->total_runtime = engine.total_runtime;
    } else if (known(engine.total_runtime) &&
               __builtin_add_overflow(same->total_runtime, engine.total_runtime, &same->total_runtime)) {
      same->total_runtime = INT64_MAX;
    }
  }
  for (const Client::Memory& memory : client.memory) {
    const auto same =
        std::find_if(process.memory.begin(), process.memory.end(),
                     [&](const Client::Memory& other) { return other.region == memory.region; });
    if (same == process.memory.end()) {
      process.memory.push_back(memory);
      continue;
    }
    using Memory = Client::Memory;
    for (const auto part :
         {&Memory::total, &Memory::shared, &Memory::resident, &Memory::purgeable, &Memory::active}) {
      add_to((*same).*part, memory.*part);
    }
  }
}

double runtime(const Client& client) {
  double sum = 0;
  for (const Client::Engine& engine : client.engines)
    sum += engine.busy_percent.value_or(0) * engine.capacity;
  return sum;
}

double total_runtime(const Client& client) {
  double sum = 0;
  for (const Client::Engine& engine : client.engines) {
    if (known(engine.total_runtime)) sum += to_seconds(engine.total_runtime);
  }
  return sum;
}

// Smaller comes first. Ties fall back on the PID and the id, so that rows do not jump about.
auto sort_key(const Client& client, ClientOrder order) {
  const double recent = order == ClientOrder::runtime ? -runtime(client) : 0;
  const double total = order <= ClientOrder::total_runtime ? -total_runtime(client) : 0;
  return std::tuple(recent, total, order == ClientOrder::client_id ? 0 : client.pid, client.id);
}

}  // namespace

void ClientView::next_order() {
  const int count = by_process ? 3 : 4;
  order = static_cast<ClientOrder>((static_cast<int>(order) + 1) % count);
}

void ClientView::toggle_by_process() {
  by_process = !by_process;
  if (by_process && order == ClientOrder::client_id) order = ClientOrder::runtime;
}

std::string_view name_of(ClientOrder order) {
  constexpr std::array<std::string_view, 4> names{"runtime", "total runtime", "PID", "client id"};
  return names[static_cast<std::size_t>(order)];
}

ClientTable make_client_table(const ClientList& list, const ClientView& view, std::string_view device) {
  ClientTable table;
  std::map<std::pair<std::string_view, std::int32_t>, std::size_t> row_of_process;
  for (const Client& client : list.clients) {
    if (!device.empty() && client.device != device) continue;
    for (const Client::Engine& engine : client.engines) {
      if (std::find(table.engines.begin(), table.engines.end(), engine.name) == table.engines.end()) {
        table.engines.push_back(engine.name);
      }
    }
    if (!view.by_process) {
      table.rows.push_back(client);
    } else if (const auto row = row_of_process.try_emplace({client.device, client.pid}, table.rows.size());
               row.second) {
      table.rows.push_back(client);
      table.rows.back().id = (std::uint64_t{1} << 32) - static_cast<std::uint32_t>(client.pid);
    } else {
      merge_into(table.rows[row.first->second], client);
    }
  }
  if (view.hide_idle) std::erase_if(table.rows, [](const Client& client) { return runtime(client) <= 0; });
  const ClientOrder order =
      view.by_process && view.order == ClientOrder::client_id ? ClientOrder::pid : view.order;
  std::sort(table.rows.begin(), table.rows.end(), [order](const Client& left, const Client& right) {
    return sort_key(left, order) < sort_key(right, order);
  });
  std::sort(table.engines.begin(), table.engines.end(), engine_before);
  return table;
}

const Client::Engine* find_engine(const Client& client, std::string_view name) {
  for (const Client::Engine& engine : client.engines) {
    if (engine.name == name) return &engine;
  }
  return nullptr;
}

std::optional<std::uint64_t> memory_in_use(const Client& client) {
  std::optional<std::uint64_t> sum;
  for (const Client::Memory& memory : client.memory)
    add_to(sum, memory.resident ? memory.resident : memory.total);
  return sum;
}

bool engine_before(std::string_view left, std::string_view right) {
  const auto key = [](std::string_view name) {
    static constexpr std::array<std::string_view, 5> usual{"render", "copy", "video", "video-enhance",
                                                           "compute"};
    const std::string_view kind = name.substr(0, name.find('/'));
    return std::tuple(std::find(usual.begin(), usual.end(), kind) - usual.begin(), kind, name.size(), name);
  };
  return key(left) < key(right);
}

}  // namespace ringside
