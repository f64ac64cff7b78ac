#pragma once

#include "sampler/feed/connection.hpp"
#include "sampler/feed/placeholders.hpp"

namespace ringside::feed {

// Asks the first of some sockets that answers. While none does it gives the reason, and tries again later.
class Subscriber {
 public:
  Subscriber(std::vector<std::string> sockets, const Interest& interest, Nanos patience = 5 * second);

  void ask(Nanos time, const Request& request, Batch& out);

 private:
  void connect();

  std::vector<std::string> sockets_;
  Nanos patience_;
  std::optional<Connection> connection_;
  Placeholders placeholders_;
  std::vector<SeriesRef> given_;  // in the last reply
  std::string reason_;
  Nanos next_try_ = 0;
};

}  // namespace ringside::feed
