#pragma once

#include <poll.h>

#include <set>

#include "layer/control/socket.hpp"
#include "sampler/base/text.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/process.hpp"

// A bare client of the control sockets in this test's own group.
namespace ringside::test {

inline std::set<std::string> socket_names() {
  std::set<std::string> names;
  const std::string table = read_file("/proc/net/unix");
  for (const auto line : split(table, '\n')) {
    if (contains(line, "@" + control::name_prefix())) names.emplace(line.substr(line.find('@') + 1));
  }
  return names;
}

inline Descriptor connect_to_game() {
  Descriptor socket = control::new_socket();
  eventually([&socket] {
    const auto names = socket_names();
    const control::Address address(names.empty() ? control::name_prefix() : *names.begin());
    return connect(socket.get(), address.get(), address.size) == 0;
  });
  return socket;
}

inline std::string ask_game(const std::string& packet, const Descriptor& socket = connect_to_game()) {
  control::send_packet(socket.get(), packet);
  pollfd answered{socket.get(), POLLIN, 0};
  poll(&answered, 1, 30'000);
  return control::receive_packet(socket.get());
}

}  // namespace ringside::test
