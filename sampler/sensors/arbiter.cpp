#include "sampler/sensors/arbiter.hpp"

#include <algorithm>
#include <utility>

namespace ringside {
namespace {

// Bounds memory when nobody collects.
constexpr std::size_t most_pending = 20'000;

}  // namespace

std::string subject_key(const Series& series) {
  return series.device + '\n' + series.name + '\n' + series.instance;
}

void Arbiter::offer(const Origin& origin, Batch& batch) {
  for (Reading& reading : batch.readings) {
    const Standing standing{reading.value.has_value(), reading.series->scope != Scope::game, origin.rank};
    Holder& holder = holders_[subject_key(*reading.series)];
    if (holder.origin.sensor != origin.sensor) {
      if (standing <= holder.standing && reading.time <= holder.origin.valid_until) continue;
      for (std::size_t i = holder.first_pending; i < pending_.size(); ++i) {
        if (pending_[i].holder == &holder) pending_[i].reading.series.reset();
      }
    }
    holder = {origin, standing, std::min(holder.first_pending, pending_.size())};
    if (pending_.size() < most_pending)
      pending_.push_back({std::move(reading), &holder});
    else
      holder.first_pending = SIZE_MAX;
  }
  if (!batch.client_lists.empty()) {
    listings_[origin.sensor] = {origin, std::move(batch.client_lists.back())};
    clients_changed_ = true;
  }
}

void Arbiter::withdraw_clients(std::uint64_t sensor) { clients_changed_ |= listings_.erase(sensor) > 0; }

ClientList Arbiter::merge_clients() const {
  const auto standing = [](const Listing& listing) {
    return std::pair(listing.list.scope != Scope::game, listing.origin.rank);
  };
  ClientList merged{.scope = listings_.empty() ? Scope::gpu : Scope::game};
  std::map<std::string_view, const Listing*> best;
  for (const auto& entry : listings_) {
    const Listing& listing = entry.second;
    if (listing.list.scope != Scope::game) merged.scope = Scope::gpu;
    for (const Client& client : listing.list.clients) {
      const Listing*& chosen = best[client.device];
      if (chosen == nullptr || standing(listing) > standing(*chosen)) chosen = &listing;
    }
  }
  for (const auto& [device, listing] : best) {
    if (listing->list.scope == Scope::game) merged.scope = Scope::game;
    for (const Client& client : listing->list.clients) {
      if (client.device == device) merged.clients.push_back(client);
    }
  }
  return merged;
}

void Arbiter::take(Nanos time, Batch& out) {
  const auto before = static_cast<std::ptrdiff_t>(out.readings.size());
  for (Pending& pending : pending_) {
    pending.holder->first_pending = SIZE_MAX;
    if (pending.reading.series) out.readings.push_back(std::move(pending.reading));
  }
  pending_.clear();
  const auto earlier = [](const Reading& left, const Reading& right) { return left.time < right.time; };
  if (!std::is_sorted(out.readings.begin() + before, out.readings.end(), earlier)) {
    std::stable_sort(out.readings.begin() + before, out.readings.end(), earlier);
  }

  clients_changed_ |= std::erase_if(listings_, [time](const auto& entry) {
                        return time > entry.second.origin.valid_until;
                      }) > 0;
  if (!std::exchange(clients_changed_, false)) return;
  out.client_lists.push_back(merge_clients());
  Nanos newest = listings_.empty() ? time : 0;
  for (const auto& entry : listings_) newest = std::max(newest, entry.second.list.time);
  out.client_lists.back().time = newest;
}

}  // namespace ringside
