#pragma once

#include <list>

#include "layer/control/parent_only.hpp"
#include "layer/control/request.hpp"
#include "sampler/base/descriptor.hpp"

namespace ringside::control {

// A game's end of the control socket. It never waits for a client.
class Server {
 public:
  Server(const std::string& name_prefix, RequestHandler handler);

  // Sleeps until a client needs something, and serves it, or until `wake_up` is readable.
  void serve(int wake_up);

 private:
  struct Socket {
    explicit Socket(Descriptor opened) : descriptor(std::move(opened)), parent_only(descriptor.get()) {}
    Descriptor descriptor;
    ParentOnly parent_only;
  };

  void admit(int wake_up);
  void answer(int client);

  RequestHandler handler_;
  std::list<Socket> sockets_;  // the listener, then the clients that have yet to speak, oldest first
};

}  // namespace ringside::control
