#include "sampler/feed/connection.hpp"

#include <poll.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>

#include "sampler/base/text.hpp"

namespace ringside::feed {
namespace {

constexpr std::size_t most_packets = 256;  // in a reply

// Anybody can take an abstract name once its owner has gone.
bool is_ours(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

}  // namespace

std::string service_socket() {
  const char* chosen = secure_getenv(service_variable);
  return chosen != nullptr && *chosen != 0 ? chosen : default_service_socket;
}

std::vector<std::string> relay_sockets() {
  const char* names = secure_getenv(relay_variable);
  if (names == nullptr || *names == 0) return {};
  const auto parts = split(names, ':');
  return {parts.begin(), parts.end()};
}

Address::Address(std::string_view name) {
  if (name.empty() || name.size() >= sizeof socket.sun_path) {
    throw Error(text("a socket's path must have 1 to {} bytes: {}", sizeof socket.sun_path - 1, name));
  }
  socket.sun_family = AF_UNIX;
  name.copy(socket.sun_path, name.size());
  if (name[0] == '@') socket.sun_path[0] = 0;
  size = offsetof(sockaddr_un, sun_path) + name.size();
}

Connection::Connection(const std::string& socket)
    : socket_(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  const Address address(socket);
  if (connect(socket_.get(), address.get(), address.size) != 0) {
    if (errno == EACCES) throw Error("not admitted by ringside-service: join its group and log in again");
    throw Error(errno == EAGAIN ? "ringside-service is busy"
                                : "needs ringside-service, which is not running");
  }
  if (socket[0] == '@' && !is_ours(socket_.get())) throw Error("the relay belongs to another user");
}

void Connection::exchange(const Request& request, Batch& out, Nanos patience) {
  // If this fails, what the peer said before it hung up is still there to read.
  std::string packet = encode_request(request);
  send(socket_.get(), packet.data(), packet.size(), MSG_NOSIGNAL);

  packet.resize(largest_packet);
  Batch reply;
  const Nanos deadline = now() + patience;
  for (std::size_t count = 0; count < most_packets;) {
    pollfd readable{socket_.get(), POLLIN, 0};
    const timespec timeout = to_timespec(std::max<Nanos>(deadline - now(), 0));
    if (ppoll(&readable, 1, &timeout, nullptr) == 0) throw Error("ringside-service does not answer");
    const ssize_t size = recv(socket_.get(), packet.data(), packet.size(), MSG_TRUNC);
    // A reset is reported once, ahead of a refusal that was sent before it.
    if (size < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNRESET)) continue;
    if (size <= 0) throw Error("ringside-service has stopped");
    if (static_cast<std::size_t>(size) > packet.size()) break;
    ++count;
    if (!decoder_.decode({packet.data(), static_cast<std::size_t>(size)}, reply)) continue;
    std::move(reply.readings.begin(), reply.readings.end(), std::back_inserter(out.readings));
    std::move(reply.client_lists.begin(), reply.client_lists.end(), std::back_inserter(out.client_lists));
    return;
  }
  throw Error("ringside-service sent too much");
}

}  // namespace ringside::feed
