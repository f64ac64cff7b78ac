#pragma once

#include <map>
#include <string>
#include <tuple>
#include <unordered_map>

#include "sampler/sensors/catalogue.hpp"

namespace ringside {

// The same for every source's reading of one metric of one thing.
std::string subject_key(const Series& series);

// Chooses among sources that tell the same thing, by the rule stated at `Rank`.
class Arbiter {
 public:
  struct Origin {
    std::uint64_t sensor = 0;
    Rank rank = Rank::driver;
    Nanos valid_until = 0;  // after this, a sensor that has said no more gives way
  };

  void offer(const Origin& origin, Batch& batch);
  void withdraw_clients(std::uint64_t sensor);

  // Appends the winning readings offered since the last call, and one list of all clients if any changed.
  void take(Nanos time, Batch& out);

 private:
  using Standing = std::tuple<bool, bool, Rank>;
  struct Holder {
    Origin origin;
    Standing standing;
    std::size_t first_pending = SIZE_MAX;  // where this sensor's run of readings begins in `pending_`
  };
  struct Pending {
    Reading reading;
    Holder* holder;
  };
  struct Listing {
    Origin origin;
    ClientList list;
  };

  ClientList merge_clients() const;

  std::unordered_map<std::string, Holder> holders_;
  std::vector<Pending> pending_;
  std::map<std::uint64_t, Listing> listings_;
  bool clients_changed_ = false;
};

}  // namespace ringside
