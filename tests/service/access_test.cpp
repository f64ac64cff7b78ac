#include <doctest/doctest.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "sampler/base/text.hpp"
#include "tests/fake_gpu/machine.hpp"
#include "tests/fake_gpu/queries.hpp"
#include "tests/support/skip.hpp"

namespace ringside::test {
namespace {

constexpr gid_t chosen_group = 54321, other_group = 54322;

bool cannot_change_user() {
  if (geteuid() != 0) std::puts("SKIPPED: needs root, to connect as another user");
  return geteuid() != 0;
}

// What the socket answers to an ordinary user: "served", or the refusal.
std::string answer_for(const std::string& socket, gid_t primary, gid_t supplementary) {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const Descriptor from_child(ends[0]), to_parent(ends[1]);
  const pid_t child = fork();
  if (child == 0) {
    std::string answer = "served";
    try {
      if (setgroups(1, &supplementary) != 0 || setgid(primary) != 0 || setuid(54320) != 0)
        answer = "still root";
      Batch batch;
      feed::Connection(socket).exchange({}, batch, 30 * second);
    } catch (const feed::Error& error) {
      answer = error.what();
    }
    _exit(write(to_parent.get(), answer.data(), answer.size()) < 0 ? 1 : 0);
  }
  std::string answer(200, 0);
  answer.resize(read(from_child.get(), answer.data(), answer.size()));
  waitpid(child, nullptr, 0);
  return answer;
}

struct Service {
  explicit Service(const std::string& socket)
      : process({service_program(), "--socket", socket, "--group", "54321"}) {
    REQUIRE(eventually([&] { return contains(process.err(), "listening"); }));
  }
  Process process;
};

TEST_CASE("only the chosen group is admitted, even if the socket's file lets everyone in") {
  if (cannot_change_user()) return;
  const TempFolder folder;
  chmod(folder.path().c_str(), 0755);
  const std::string socket = folder / "socket";
  const Service service(socket);
  CHECK(answer_for(socket, chosen_group, other_group) == "served");
  CHECK(answer_for(socket, other_group, chosen_group) == "served");
  CHECK(contains(answer_for(socket, other_group, other_group), "join its group"));
  chmod(socket.c_str(), 0666);
  CHECK(contains(answer_for(socket, other_group, other_group), "join the group 54321"));
}

TEST_CASE("the relay serves only its own user") {
  if (cannot_change_user()) return;
  const Process game({ringside_program(), "run", "--", "sh", "-c", "echo $RINGSIDE_RELAY; exec sleep 60"});
  REQUIRE(eventually([&] { return contains(game.out(), "\n"); }));
  const std::string names = game.out();
  for (const auto socket : split(trim(names), ':')) CHECK(answer_for(std::string(socket), 0, 0) != "served");
}

TEST_CASE("the service replaces a dead one's socket, but not a live one's or a file") {
  const TempFolder folder;
  const std::string socket = folder / "socket";
  for (const int signal : {SIGKILL, SIGTERM}) {
    Service service(socket);
    CHECK(contains(run({service_program(), "--socket", socket}).err, "already listening"));
    service.process.send_signal(signal);
    CHECK(service.process.wait().exit_code == (signal == SIGTERM ? 0 : 128 + SIGKILL));
  }
  CHECK(!fs::exists(socket));
  write_file(socket, "notes");
  CHECK(run({service_program(), "--socket", socket}).exit_code == 1);
  CHECK(read_file(socket) == "notes");
  CHECK(contains(run({service_program(), "--socket", socket, "--group", "no-such"}).err, "groupadd"));
}

TEST_CASE("systemd can start the service on the first connection, and accepts its units") {
  if (lacks_program("systemd-socket-activate")) return;
  const TempFolder folder;
  const Process activator(
      {"systemd-socket-activate", "--seqpacket", "-l", folder / "socket", service_program()});
  REQUIRE(eventually([&] { return contains(activator.err(), "Listening"); }));
  Batch batch;
  feed::Connection(folder / "socket")
      .exchange({{.device = "../../etc", .engines = true}}, batch, 30 * second);
  CHECK(reason_of(batch, "engine.queued") == "the service does not see this GPU");

  std::string unit = read_file(source_tree() / "packaging/systemd/ringside.service");
  unit.replace(unit.find("ringside-service"), 16, service_program());
  write_file(folder / "ringside.service", unit);
  fs::copy(source_tree() / "packaging/systemd/ringside.socket", folder.path());
  const Outcome verdict =
      run({"systemd-analyze", "verify", folder / "ringside.socket", folder / "ringside.service"});
  CHECK_MESSAGE(!contains(verdict.err, "ringside"), verdict.err);
}

}  // namespace
}  // namespace ringside::test
