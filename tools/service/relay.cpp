#include "tools/service/relay.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "sampler/base/log.hpp"
#include "sampler/base/text.hpp"
#include "sampler/feed/subscriber.hpp"
#include "sampler/sensors/hub.hpp"
#include "tools/service/server.hpp"

namespace ringside::service {
namespace {

// Answers one game.
class Relay {
 public:
  Relay(const feed::Interest& interest, pid_t game)
      // Less patient than the game, which should still get its clients while the service is stuck.
      : interest_(interest), service_({feed::service_socket()}, interest, 3 * second) {
    if (!interest.clients) return;
    const char* root = std::getenv("RINGSIDE_ROOT");
    HubOptions options{.host = std::make_shared<Host>(root != nullptr ? root : ""),
                       .period = 0,
                       .audience = {.in_game = true, .game_pid = game},
                       .wanted = [id = interest.device](const Gpu& gpu, auto&) { return gpu.id == id; }};
    std::erase_if(options.kinds, [](const SourceKind& kind) { return kind.name != "fdinfo"; });
    clients_.emplace(std::move(options));
    clients_->set_demand(SensorDemand::summary);
  }

  const feed::Interest& interest() const { return interest_; }

  void answer(const feed::Request& request, Batch& out) {
    service_.ask(now(), request, out);
    if (!clients_) return;
    Batch seen;
    clients_->refresh(seen);
    out.client_lists = std::move(seen.client_lists);
    // The game takes whatever comes from here over its own sources, so an estimate must not hide a count.
    for (Reading& estimate : seen.readings) {
      const auto counts_it = [&](const Reading& counted) {
        return counted.value && subject_key(*counted.series) == subject_key(*estimate.series);
      };
      if (estimate.series->source == "fdinfo" &&
          std::none_of(out.readings.begin(), out.readings.end(), counts_it)) {
        out.readings.push_back(std::move(estimate));
      }
    }
  }

 private:
  feed::Interest interest_;
  feed::Subscriber service_;
  std::optional<SensorHub> clients_;
};

Policy relay_policy() {
  const auto refusal = [](const Peer& peer) {
    return std::string(peer.user == geteuid() ? "" : "the relay serves only the user who started it");
  };
  const auto answerer = [](const Peer& peer) {
    return [game = peer.pid, relay = std::shared_ptr<Relay>()](const feed::Request& request,
                                                               Batch& out) mutable {
      if (!relay || relay->interest() != request.interest)
        relay = std::make_shared<Relay>(request.interest, game);
      relay->answer(request, out);
    };
  };
  return {refusal, answerer};
}

// Plain arrays, because a signal handler removes them too.
char relay_folder[] = "/tmp/ringside-XXXXXX";
char relay_socket[sizeof relay_folder + 8];

void clean_up() {
  unlink(relay_socket);
  rmdir(relay_folder);
}

void clean_up_and_exit(int /*signal*/) {
  clean_up();
  _exit(0);
}

// Whoever started the game may wait for its pipes to close, or signal its whole group.
void detach(const std::vector<int>& kept) {
  setsid();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) signal(number, clean_up_and_exit);
  prctl(PR_SET_NAME, "ringside-relay");
  const int nothing = open("/dev/null", O_RDWR);
  for (const std::string& name : Host().list("/proc/self/fd")) {
    const int descriptor = static_cast<int>(leading_number(name).value_or(nothing));
    if (descriptor == nothing || std::find(kept.begin(), kept.end(), descriptor) != kept.end()) continue;
    descriptor <= STDERR_FILENO ? dup2(nothing, descriptor) : close(descriptor);
  }
}

void relay_until_exit(std::vector<Descriptor> listeners, const Descriptor& game) {
  std::vector<int> kept{game.get()};
  for (const Descriptor& listener : listeners) kept.push_back(listener.get());
  detach(kept);
  Server server(std::move(listeners), relay_policy());
  while (!server.serve(unknown_time, game.get())) continue;
  // A launcher may leave the game running.
  while (server.has_clients()) server.serve(unknown_time, -1);
}

// The role outlasts exec. With it the game would adopt the relay, and might wait for it for ever.
class NoSubreaper {
 public:
  NoSubreaper() {
    prctl(PR_GET_CHILD_SUBREAPER, &was_one_);
    prctl(PR_SET_CHILD_SUBREAPER, 0UL);
  }
  ~NoSubreaper() { prctl(PR_SET_CHILD_SUBREAPER, static_cast<unsigned long>(was_one_)); }

 private:
  int was_one_ = 0;
};

}  // namespace

void start_relay() noexcept {
  if (getpid() == 1) return;  // it adopts every orphan
  const NoSubreaper while_forking;
  // A container with its own /tmp, such as Steam's, still shares abstract sockets. One with its own network
  // does not, but may be given the folder.
  if (mkdtemp(relay_folder) == nullptr) return;
  try {
    const std::string path = text("{}/relay", +relay_folder), abstract = "@" + path;
    path.copy(relay_socket, sizeof relay_socket - 1);
    const Descriptor game(static_cast<int>(syscall(SYS_pidfd_open, getpid(), 0)));
    std::vector<Descriptor> listeners;
    listeners.push_back(listen_on(abstract));
    listeners.push_back(listen_on(path));
    // Twice, so that the game has no child that it did not start.
    const pid_t child = game ? fork() : -1;
    if (child < 0) throw std::runtime_error("cannot start a process");
    if (child == 0) {
      const pid_t relay = fork();
      try {
        if (relay == 0) relay_until_exit(std::move(listeners), game);
      } catch (const std::exception& error) {
        log::debug(error.what());
      }
      if (relay <= 0) clean_up();
      _exit(0);
    }
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
    setenv(feed::relay_variable, text("{}:{}", abstract, path).c_str(), 1);
  } catch (const std::exception& error) {
    log::debug(text("there is no relay: {}", error.what()));
    clean_up();
  }
}

}  // namespace ringside::service
