#include "tools/service/service.hpp"

#include <grp.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "sampler/base/text.hpp"
#include "sampler/feed/connection.hpp"
#include "tools/counters/counters.hpp"
#include "tools/service/server.hpp"

namespace ringside::tools {
namespace {

constexpr const char* default_group = "ringside";
constexpr Nanos poll_period = 100 * millisecond;

struct Arguments {
  std::optional<std::string> group;
  std::string socket = feed::default_service_socket;
};

void say(const std::string& message) {
  std::fputs(text("ringside-service: {}\n", printable(message)).c_str(), stderr);
}

std::optional<gid_t> find_group(const std::optional<std::string>& chosen) {
  const std::string name = chosen.value_or(default_group);
  if (const group* entry = getgrnam(name.c_str())) return entry->gr_gid;
  std::string_view rest = name;
  if (const auto number = take_number(rest); number && rest.empty() && *number < UINT32_MAX) return *number;
  if (chosen)
    throw std::runtime_error(text("there is no group {0}. Make it with: groupadd --system {0}", name));
  say(text("there is no group {}, so no other user is admitted. Make it, or name one with --group.", name));
  return std::nullopt;
}

Descriptor socket_from_systemd() {
  constexpr int first_passed = 3;
  const char* owner = std::getenv("LISTEN_PID");
  if (owner == nullptr || owner != std::to_string(getpid())) return {};
  int type = 0;
  socklen_t size = sizeof type;
  if (getsockopt(first_passed, SOL_SOCKET, SO_TYPE, &type, &size) != 0 || type != SOCK_SEQPACKET) {
    throw std::runtime_error("the socket unit must use ListenSequentialPacket=");
  }
  return Descriptor(first_passed);
}

// The socket's file, for as long as the service runs.
class SocketFile {
 public:
  explicit SocketFile(std::string path) : path_(std::move(path)) {}
  ~SocketFile() {
    if (made_) unlink(path_.c_str());
  }

  Descriptor listen(std::optional<gid_t> group) {
    umask(022);
    const std::filesystem::path folder = std::filesystem::absolute(path_).parent_path();
    if (mkdir(folder.c_str(), 0755) != 0 && errno != EEXIST) {
      throw std::runtime_error(
          text("cannot make {}: {}. Start it with sudo.", folder.string(), std::strerror(errno)));
    }
    remove_stale();
    umask(0117);
    Descriptor listener = service::listen_on(path_);
    made_ = true;
    if (group && lchown(path_.c_str(), static_cast<uid_t>(-1), *group) != 0) {
      say(text("cannot give the socket to its group: {}. Start it with sudo.", std::strerror(errno)));
    }
    return listener;
  }

 private:
  void remove_stale() const {
    const feed::Address address(path_);
    const Descriptor probe(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (connect(probe.get(), address.get(), address.size) == 0) {
      throw std::runtime_error(text("a service is already listening on {}. Stop that one first.", path_));
    }
    struct stat file {};
    if (errno == ECONNREFUSED && lstat(path_.c_str(), &file) == 0 && S_ISSOCK(file.st_mode))
      unlink(path_.c_str());
  }

  std::string path_;
  bool made_ = false;
};

Descriptor termination_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, number);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(signalfd(-1, &signals, SFD_CLOEXEC));
}

service::Policy policy_for(std::optional<gid_t> group, std::string group_name, counters::Counters& counters) {
  const auto refusal = [group, name = std::move(group_name)](const service::Peer& peer) {
    const bool is_member = std::find(peer.groups.begin(), peer.groups.end(), group) != peer.groups.end();
    if (peer.user == 0 || peer.user == geteuid() || is_member) return std::string();
    return text("not admitted by ringside-service: join the group {} and log in again", name);
  };
  const auto answerer = [&counters](const service::Peer&) {
    return [&counters, subscription = std::shared_ptr<counters::Subscription>()](const feed::Request& request,
                                                                                 Batch& out) mutable {
      if (!subscription || subscription->interest() != request.interest) {
        subscription = std::make_shared<counters::Subscription>(counters, request.interest);
      }
      subscription->sample(now(), request, out);
    };
  };
  return {refusal, answerer};
}

int serve(const Arguments& arguments) {
  if (getauxval(AT_SECURE) != 0) {
    throw std::runtime_error(
        "it must not be setuid or have file capabilities. Start it with sudo or systemd.");
  }
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  const Descriptor signals = termination_signals();
  const std::optional<gid_t> group = find_group(arguments.group);
  SocketFile file(arguments.socket);
  std::vector<Descriptor> listeners;
  listeners.push_back(socket_from_systemd());
  if (!listeners.back()) {
    listeners.back() = file.listen(group);
    say(text("listening on {}", arguments.socket));
  }

  counters::Counters counters;
  service::Server server(std::move(listeners),
                         policy_for(group, arguments.group.value_or(default_group), counters));
  for (Nanos next_poll = unknown_time; !server.serve(next_poll, signals.get());) {
    if (now() >= next_poll) next_poll = counters.poll() ? now() + poll_period : unknown_time;
  }
  return 0;
}

}  // namespace

Command service_program() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "ringside-service",
          .summary = "Reads the GPU counters that need root, for Ringside's HUD and tools.",
          .examples = {"sudo ringside-service --group \"$(id -gn)\""},
          .options = {{"--group", &arguments->group, "Admit this group as well as root (default: ringside)",
                       "GROUP"},
                      {"--socket", &arguments->socket,
                       text("Listen here instead of on {}; clients then need {}",
                            feed::default_service_socket, feed::service_variable),
                       "PATH"}},
          .run = [arguments] { return serve(*arguments); }};
}

}  // namespace ringside::tools
