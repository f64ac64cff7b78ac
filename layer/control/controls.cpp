#include "layer/control/controls.hpp"

#include "layer/control/server.hpp"
#include "sampler/base/thread.hpp"

namespace ringside {

struct Controls::State {
  explicit State(const RequestHandler& handler)
      : worker("ctl", [handler](Doorbell& doorbell) {
          control::Server server(handler);
          while (doorbell.wait(0)) server.serve(doorbell.descriptor());
        }) {}
  Worker worker;
};

Controls::Controls(const Settings&, RequestHandler handler) : state_(std::make_unique<State>(handler)) {}
Controls::~Controls() = default;
void Controls::watch(std::uint64_t, const GameWindow&) {}
void Controls::forget(std::uint64_t) {}
void Controls::presenting(std::uint64_t) noexcept {}

}  // namespace ringside
