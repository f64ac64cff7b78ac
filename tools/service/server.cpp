#include "tools/service/server.hpp"

#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "sampler/base/text.hpp"
#include "sampler/feed/connection.hpp"

namespace ringside::service {
namespace {

constexpr Nanos longest_interval = 60 * second;
constexpr Nanos never = INT64_MAX;

std::optional<Peer> identify(int socket) {
  ucred credentials{};
  socklen_t size = sizeof credentials;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &size) != 0) return std::nullopt;
  Peer peer{credentials.pid, credentials.uid};
  size = 0;
  getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, nullptr, &size);  // fails, and gives the size
  peer.groups.resize(size / sizeof(gid_t));
  if (getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, peer.groups.data(), &size) != 0) peer.groups.clear();
  peer.groups.push_back(credentials.gid);
  return peer;
}

ssize_t send_packet(int socket, const std::string& packet) {
  return send(socket, packet.data(), packet.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

}  // namespace

Descriptor listen_on(const std::string& name) {
  const feed::Address address(name);
  Descriptor listener(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (bind(listener.get(), address.get(), address.size) != 0 || listen(listener.get(), 64) != 0) {
    throw std::runtime_error(text("cannot listen on {}: {}", name, std::strerror(errno)));
  }
  return listener;
}

struct Server::Connection {
  Descriptor socket;
  Peer peer;
  Answerer answerer;
  Nanos lapses = never;
  Nanos paid_until = 0;  // moves on with each request, which is not heard before then
  feed::ReplyEncoder encoder;
  std::vector<std::string> reply;
  std::size_t sent = 0;
};

Server::Server(std::vector<Descriptor> listeners, Policy policy)
    : listeners_(std::move(listeners)), policy_(std::move(policy)), packet_(feed::largest_packet, 0) {}

Server::~Server() = default;

void Server::admit(int listener) {
  Descriptor socket(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  const std::optional<Peer> peer = socket ? identify(socket.get()) : std::nullopt;
  if (!peer) return;
  std::string refusal = policy_.refusal(*peer);
  const auto same_user =
      static_cast<std::size_t>(std::count_if(clients_.begin(), clients_.end(), [&](const Connection& other) {
        return other.peer.user == peer->user;
      }));
  if (refusal.empty() && (clients_.size() >= policy_.most_clients || same_user >= policy_.most_per_user)) {
    refusal = "ringside-service has too many clients: close some";
  }
  if (refusal.empty()) {
    clients_.push_back({std::move(socket), *peer});
  } else {
    send_packet(socket.get(), feed::encode_refusal(refusal));
  }
}

bool Server::flush(Connection& client) {
  for (; client.sent < client.reply.size(); ++client.sent) {
    if (send_packet(client.socket.get(), client.reply[client.sent]) < 0) return errno == EAGAIN;
  }
  client.reply.clear();
  client.sent = 0;
  return true;
}

bool Server::receive(Connection& client) {
  const ssize_t size = recv(client.socket.get(), packet_.data(), packet_.size(), MSG_TRUNC);
  if (size <= 0) return size < 0 && errno == EAGAIN;
  try {
    if (static_cast<std::size_t>(size) > packet_.size()) throw feed::Error("a message was too large");
    const feed::Request request = feed::decode_request({packet_.data(), static_cast<std::size_t>(size)});
    if (!client.answerer) client.answerer = policy_.answerer(client.peer);
    Batch answer;
    client.answerer(request, answer);
    client.reply = client.encoder.encode(answer);

    const Nanos time = now();
    client.lapses = time + 2 * std::min(request.interval, longest_interval) + policy_.grace;
    client.paid_until = std::max(client.paid_until, time - policy_.request_burst * policy_.request_spacing) +
                        policy_.request_spacing;
    return flush(client);
  } catch (const std::exception& error) {
    send_packet(client.socket.get(), feed::encode_refusal(error.what()));
    return false;
  }
}

bool Server::serve(Nanos deadline, int interruption) {
  const Nanos time = now();
  Nanos wake = known(deadline) ? deadline : never;
  std::vector<pollfd> watched;
  for (Connection& client : clients_) {
    if (time >= client.lapses) client.answerer = nullptr, client.lapses = never;
    const bool too_soon = time < client.paid_until;
    wake = std::min({wake, client.lapses, too_soon ? client.paid_until : never});
    const short events = !client.reply.empty() ? POLLOUT : too_soon ? 0 : POLLIN;
    watched.push_back({client.socket.get(), events, 0});
  }
  for (const Descriptor& listener : listeners_) watched.push_back({listener.get(), POLLIN, 0});
  watched.push_back({interruption, POLLIN, 0});

  const timespec timeout = to_timespec(std::max<Nanos>(wake - time, 0));
  ppoll(watched.data(), watched.size(), wake == never ? nullptr : &timeout, nullptr);
  if (watched.back().revents != 0) return true;

  auto event = watched.begin();
  for (auto client = clients_.begin(); client != clients_.end(); ++event) {
    const bool stays = event->revents == 0 || (event->revents == POLLIN && receive(*client)) ||
                       (event->revents == POLLOUT && flush(*client));
    client = stays ? std::next(client) : clients_.erase(client);
  }
  for (; event != watched.end() - 1; ++event) {
    if (event->revents != 0) admit(event->fd);
  }
  return false;
}

}  // namespace ringside::service
