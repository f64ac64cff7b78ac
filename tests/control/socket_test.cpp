#include <sys/wait.h>

#include <csignal>

#include "layer/control/protocol.hpp"
#include "tests/control/client.hpp"
#include "tests/control/listener.hpp"
#include "tests/support/skip.hpp"

using namespace ringside;
using namespace ringside::test;
using namespace std::string_literals;

namespace {

const std::string version1_mark =
    "ringside-control/1\0"
    "11\0"
    "2\0/a.zst\0"
    "5\0"
    "6\0boss\0"s;

// Runs `work` in a child as another user, and returns its exit code.
int as_other_user(const std::function<int()>& work) {
  const pid_t child = fork();
  if (child == 0) _exit(setuid(12345) == 0 ? work() : 100);
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace

TEST_CASE("socket: a version 1 request keeps its meaning, with or without later words") {
  Listener listener;
  CHECK(control::decode_status(ask_game(version1_mark)));
  CHECK(control::decode_status(ask_game(version1_mark + "later\0"s)));
  const auto requests = listener.take_requests();
  REQUIRE(requests.size() == 2);
  CHECK(requests[0].action == Action::mark);
  CHECK(requests[0].preset == Preset::timeline);
  CHECK(requests[0].capture.path == "/a.zst");
  CHECK(requests[0].capture.delay == 5);
  CHECK(requests[0].capture.duration == 6);
  CHECK(requests[0].mark == "boss");
}

TEST_CASE("socket: a bad request is refused and does nothing") {
  Listener listener;
  const auto changed = [](const std::string& from, const std::string& to) {
    return std::string(version1_mark).replace(version1_mark.find(from), from.size(), to);
  };
  for (const std::string& packet :
       {"hello"s, changed("/1", "/2"), changed("11", "12"), changed("2", "9"), changed("5", "-5"),
        changed("6", "9223372036854775807"), changed("boss", std::string(300, 'x')),
        changed("boss\0"s, "boss"), version1_mark + std::string(50'000, 'x')}) {
    CHECK(ask_game(packet) == control::refusal());
  }
  CHECK(listener.take_requests().empty());
}

TEST_CASE("socket: clients that say nothing, or leave early, hold up nobody") {
  Listener listener;
  std::vector<Descriptor> stalled(40);
  for (Descriptor& socket : stalled) socket = connect_to_game();
  control::send_packet(connect_to_game().get(), version1_mark);
  CHECK(control::decode_status(ask_game(version1_mark)));
  listener.controls.reset();
  CHECK(socket_names().empty());
}

TEST_CASE("socket: a forked child does not keep it open") {
  Listener listener;
  REQUIRE(control::decode_status(ask_game(version1_mark)));
  const pid_t child = fork();
  if (child == 0) _exit(pause());
  listener.controls.reset();
  CHECK(eventually([] { return socket_names().empty(); }));
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

TEST_CASE("socket: another user gets no answer and changes nothing") {
  if (lacks(geteuid() == 0, "root")) return;
  Listener listener;
  REQUIRE(control::decode_status(ask_game(control::encode(Request{}))));
  const control::Address address(*socket_names().begin());
  // The child allocates nothing, since another thread may have held the allocator's lock.
  CHECK(as_other_user([&address] {
          const int client = socket(AF_UNIX, SOCK_SEQPACKET, 0);
          if (connect(client, address.get(), address.size) != 0) return 1;
          if (control::trusted_peer(client)) return 2;  // as `ctl` asks before it sends
          control::send_packet(client, version1_mark);
          char answer = 0;
          return recv(client, &answer, 1, 0) > 0 ? 3 : 0;
        }) == 0);
  CHECK(listener.take_requests().empty());
}
