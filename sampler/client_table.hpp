#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sampler/metric.hpp"

// The table of clients that `top` and the HUD both show.
namespace ringside {

enum class ClientOrder : std::uint8_t { runtime, total_runtime, pid, client_id };

struct ClientView {
  bool by_process = true;
  bool hide_idle = false;  // those with no busy engine in the last period
  bool numbers_on_bars = false;
  ClientOrder order = ClientOrder::runtime;

  void next_order();  // skips the client id while clients are merged
  void toggle_by_process();
};

std::string_view name_of(ClientOrder order);

struct ClientTable {
  std::vector<std::string> engines;  // the columns: every engine of any client, hidden or not
  std::vector<Client> rows;          // a merged row has the id 2^32 - pid, as in intel_gpu_top
};

// Of one GPU, or of all if `device` is empty.
ClientTable make_client_table(const ClientList& list, const ClientView& view, std::string_view device = {});

const Client::Engine* find_engine(const Client& client, std::string_view name);

// Over all regions: resident bytes, or allocated ones where the driver tells no more.
std::optional<std::uint64_t> memory_in_use(const Client& client);

// Puts render, copy, video, video-enhance and compute first, each followed by its members.
bool engine_before(std::string_view left, std::string_view right);

}  // namespace ringside
