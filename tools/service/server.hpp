#pragma once

#include <sys/types.h>

#include <functional>
#include <list>
#include <span>

#include "sampler/base/descriptor.hpp"
#include "sampler/feed/protocol.hpp"

namespace ringside::service {

// Who is at the other end, according to the kernel.
struct Peer {
  pid_t pid = 0;
  uid_t user = 0;
  std::vector<gid_t> groups;
};

// What answers one client. It is destroyed once the client has gone or has stopped asking.
using Answerer = std::function<void(const feed::Request&, Batch&)>;

struct Policy {
  std::function<std::string(const Peer&)> refusal;  // empty to admit
  std::function<Answerer(const Peer&)> answerer;
  std::size_t most_clients = 64, most_per_user = 24;
  Nanos request_spacing = 40 * millisecond;  // on average; a faster client waits
  int request_burst = 25;
  Nanos grace = 2 * second;  // a client has stopped asking after this and twice its interval
};

Descriptor listen_on(const std::string& socket);  // throws

// Serves the feed protocol on one thread. It never waits for a client: one that does not take its reply is
// simply not heard again until it has.
class Server {
 public:
  Server(std::vector<Descriptor> listeners, Policy policy);
  ~Server();

  // Waits for something to do, until `deadline` if that is known, and does it. Returns true instead if
  // `interruption` is readable.
  bool serve(Nanos deadline, int interruption);

  bool has_clients() const { return !clients_.empty(); }

 private:
  struct Connection;
  void admit(int listener);
  bool receive(Connection& client);
  static bool flush(Connection& client);

  std::vector<Descriptor> listeners_;
  Policy policy_;
  std::list<Connection> clients_;
  std::string packet_;
};

}  // namespace ringside::service
