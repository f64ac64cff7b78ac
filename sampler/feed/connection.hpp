#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "sampler/base/descriptor.hpp"
#include "sampler/feed/protocol.hpp"

namespace ringside::feed {

inline constexpr const char* default_service_socket = "/run/ringside/service.sock";
// Names another socket for the service.
inline constexpr const char* service_variable = "RINGSIDE_SERVICE";
// Set by `ringside run`: the relay's sockets, separated by colons.
inline constexpr const char* relay_variable = "RINGSIDE_RELAY";

std::string service_socket();
std::vector<std::string> relay_sockets();

// A path, or with a leading '@' a name in the abstract namespace. Throws if it is too long.
struct Address {
  explicit Address(std::string_view name);
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&socket); }

  sockaddr_un socket{};
  socklen_t size = 0;
};

// A client's end. Both functions throw Error, after which the connection is of no more use.
class Connection {
 public:
  explicit Connection(const std::string& socket);

  // Waits for the whole reply, for at most `patience`.
  void exchange(const Request& request, Batch& out, Nanos patience = 5 * second);

 private:
  Descriptor socket_;
  ReplyDecoder decoder_;
};

}  // namespace ringside::feed
