#include <doctest/doctest.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "sampler/base/text.hpp"
#include "sampler/sensors/host.hpp"
#include "tests/fake_gpu/queries.hpp"
#include "tests/support/paths.hpp"

namespace ringside::test {
namespace {

Words shell(const std::string& script) { return {ringside_program(), "run", "--", "sh", "-c", script}; }

TEST_CASE("a game's exit code, death by signal and signals are its own") {
  CHECK(run(shell("exit 42")).exit_code == 42);
  CHECK(run(shell("kill -KILL $$")).exit_code == 128 + SIGKILL);
  Process game(shell("trap 'exit 9' USR1; echo $$; while :; do sleep 0.05; done"));
  REQUIRE(eventually([&] { return contains(game.out(), "\n"); }));
  CHECK(game.out() == text("{}\n", game.pid()));
  game.send_signal(SIGUSR1);
  CHECK(game.wait().exit_code == 9);
}

TEST_CASE("the game inherits no descriptor and no child, and no pipe is held open") {
  const std::string script =
      "read -r children </proc/$$/task/$$/children; echo $children; exec ls /proc/self/fd";
  CHECK(run(shell(script)).out == run({"sh", "-c", script}).out);
  CHECK(run({"sh", "-c", R"("$0" run -- echo done | cat)", ringside_program()}).out == "done\n");
}

TEST_CASE("a game that adopts orphans does not adopt the relay") {
  const std::string program = ringside_program();
  const pid_t game = fork();
  if (game == 0) {
    prctl(PR_SET_CHILD_SUBREAPER, 1UL);
    execl(program.c_str(), "ringside", "run", "--", "sh", "-c",
          R"(read -r children </proc/$$/task/$$/children; [ -z "$children" ] && [ -n "$RINGSIDE_RELAY" ])",
          nullptr);
    _exit(2);
  }
  int status = -1;
  waitpid(game, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("the game's data folders keep their order") {
  const std::string ours = fs::canonical(product_tree()) / "share";
  const auto seen = [](const std::string& folders) {
    return run(shell("printf %s \"$XDG_DATA_DIRS\""), {{"XDG_DATA_DIRS", folders}}).out;
  };
  CHECK(seen("/a:/b") == ours + ":/a:/b");
  CHECK(seen("/a:" + ours + "/") == "/a:" + ours + "/");
}

TEST_CASE("the relay sleeps while nobody asks, ends with the game, and its death is nothing to the game") {
  for (const bool relay_is_killed : {false, true}) {
    Process game(shell("echo $RINGSIDE_RELAY; exec sleep 60"));
    REQUIRE(eventually([&] { return contains(game.out(), "\n"); }));
    const std::string names = game.out();
    const fs::path socket = split(trim(names), ':').back();

    // The relay is the process that has this run's game for its pidfd.
    const Host host;
    std::string relay;
    REQUIRE(eventually([&] {
      for (const std::string& pid : host.numbered("/proc", "")) {
        if (host.line(text("/proc/{}/comm", pid)) != "ringside-relay") continue;
        for (const std::string& file : host.list(text("/proc/{}/fdinfo", pid))) {
          const FileText info = host.read(text("/proc/{}/fdinfo/{}", pid, file));
          if (value_after(info.content, "Pid:") == std::to_string(game.pid())) relay = pid;
        }
      }
      return !relay.empty();
    }));
    const auto switches = [&] {
      return std::string(
          value_after(host.read(text("/proc/{}/status", relay)).content, "voluntary_ctxt_switches:"));
    };
    CHECK(eventually([&] {
      const std::string before = switches();
      sleep_for(300 * millisecond);
      return switches() == before;
    }));

    if (relay_is_killed) kill(std::stoi(relay), SIGTERM);
    game.send_signal(SIGTERM);
    CHECK(game.wait().exit_code == 128 + SIGTERM);
    CHECK(eventually([&] { return !fs::exists(socket.parent_path()); }));
  }
}

}  // namespace
}  // namespace ringside::test
