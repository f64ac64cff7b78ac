#include "layer/control/socket.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>

#include "layer/control/protocol.hpp"
#include "sampler/base/text.hpp"

namespace ringside::control {

std::string name_prefix() {
  const char* group = std::getenv("RINGSIDE_CONTROL_GROUP");
  return text("ringside-control/{}/", printable(group != nullptr ? group : "").substr(0, 60));
}

Descriptor new_socket() {
  return Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
}

Address::Address(const std::string& name) {
  address.sun_family = AF_UNIX;
  size = offsetof(sockaddr_un, sun_path) + 1 + name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
}

std::optional<pid_t> trusted_peer(int socket) {
  constexpr uid_t unmapped = 65534;  // how every user from outside a user namespace appears in it
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return std::nullopt;
  if (peer.uid != geteuid() || peer.uid == unmapped) return std::nullopt;
  return peer.pid;
}

bool send_packet(int socket, const std::string& packet) {
  return send(socket, packet.data(), packet.size(), MSG_NOSIGNAL) == static_cast<ssize_t>(packet.size());
}

std::string receive_packet(int socket) {
  std::string packet(largest_packet + 1, '\0');  // one more, so that a longer packet shows as too long
  packet.resize(std::max<ssize_t>(recv(socket, packet.data(), packet.size(), 0), 0));
  return packet;
}

}  // namespace ringside::control
