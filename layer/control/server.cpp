#include "layer/control/server.hpp"

#include <poll.h>

#include <cerrno>
#include <system_error>
#include <vector>

#include "layer/control/protocol.hpp"
#include "layer/control/socket.hpp"
#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"

namespace ringside::control {
namespace {

constexpr std::size_t most_clients = 16;

}  // namespace

Server::Server(const std::string& name_prefix, RequestHandler handler) : handler_(std::move(handler)) {
  const int listener = sockets_.emplace_back(new_socket()).descriptor.get();
  // Games in different containers can have the same PID.
  const Address address(text("{}{}-{:x}", name_prefix, getpid(), now()));
  if (listener < 0 || bind(listener, address.get(), address.size) != 0 || listen(listener, SOMAXCONN) != 0) {
    log::warn(text("`ringside ctl` cannot reach this game: {}", std::generic_category().message(errno)));
    sockets_.clear();
  }
}

void Server::serve(int wake_up) {
  std::vector<pollfd> watched;
  for (const Socket& socket : sockets_) watched.push_back({socket.descriptor.get(), POLLIN, 0});
  watched.push_back({wake_up, POLLIN, 0});
  if (poll(watched.data(), watched.size(), -1) <= 0 || sockets_.empty()) return;

  if ((watched[0].revents & POLLNVAL) != 0) throw std::runtime_error("the game closed the control socket");
  auto client = std::next(sockets_.begin());
  for (std::size_t i = 1; client != sockets_.end(); ++i) {
    if (watched[i].revents == 0) {
      ++client;
      continue;
    }
    answer(watched[i].fd);
    client = sockets_.erase(client);
  }
  if (watched[0].revents != 0) admit(wake_up);
}

void Server::admit(int wake_up) {
  Descriptor client(
      accept4(sockets_.front().descriptor.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (!client || !trusted_peer(client.get())) {
    // Neither a lack of descriptors nor another user's stream of connections may keep this thread spinning.
    pollfd rung{wake_up, POLLIN, 0};
    poll(&rung, 1, 10);
    return;
  }
  if (sockets_.size() > most_clients) sockets_.erase(std::next(sockets_.begin()));
  sockets_.emplace_back(std::move(client));
}

void Server::answer(int client) {
  const auto request = decode_request(receive_packet(client));
  send_packet(client, request ? encode(handler_(*request)) : refusal());
}

}  // namespace ringside::control
