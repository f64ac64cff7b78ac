#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <optional>
#include <string>

#include "sampler/base/descriptor.hpp"

// A game listens on an abstract Unix socket. Such a name belongs to the network namespace, so it is seen from
// outside a container that has its own files and PIDs, and it vanishes with the game. It has no permissions,
// so each side checks who the other is.
namespace ringside::control {

// What the names of games' sockets begin with. RINGSIDE_CONTROL_GROUP keeps sets of games apart.
std::string name_prefix();

Descriptor new_socket();  // it never blocks

struct Address {
  explicit Address(const std::string& name);
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

  sockaddr_un address{};
  socklen_t size = 0;
};

// The peer's PID as this process numbers it (0 when hidden from it), or nothing if it is another user's.
std::optional<pid_t> trusted_peer(int socket);

bool send_packet(int socket, const std::string& packet);
std::string receive_packet(int socket);  // empty when there is none

}  // namespace ringside::control
