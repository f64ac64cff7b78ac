#include "tests/control/client.hpp"
#include "tests/control/listener.hpp"

using namespace ringside;
using namespace ringside::test;
using State = RecordingStatus::State;

namespace {

// A game whose files end in `outcome` two questions after they were asked for.
struct Game : Listener {
  explicit Game(const std::string& name, std::uint64_t frames = 1, State outcome = State::saved) {
    answer_with([status = GameStatus{.subject = {name}, .frames = frames}, outcome,
                 questions = 0](const Request& request) mutable {
      const RecordingStatus done{outcome, now(), "/done.zst",
                                 outcome == State::failed ? "the disk is full" : ""};
      if (request.action != Action::status) questions = 2;
      if (request.action == Action::start_capture) status.recording = {State::recording, now(), "/done.zst"};
      if (request.action == Action::stop_capture) status.recording = {State::idle, now(), "/done.zst"};
      if (request.action == Action::save_recent) status.recent = {State::idle, now(), "/done.zst"};
      if (request.action != Action::status || --questions != 0) return status;
      for (RecordingStatus* file : {&status.recording, &status.recent}) {
        if (!file->path.empty() && (file->state == State::idle || outcome == State::failed)) *file = done;
      }
      return status;
    });
  }
};

Outcome ctl(Words words, std::size_t games = 1) {
  REQUIRE(eventually([games] { return socket_names().size() == games; }));
  words.insert(words.begin(), {ringside_program(), "ctl"});
  return run(words);
}

}  // namespace

TEST_CASE("ctl: each verb sends its request") {
  Game game("game.exe");
  const auto sent = [&game](const Words& words) {
    const Outcome outcome = ctl(words);
    CHECK(outcome.err == "");
    const auto requests = game.take_requests();
    REQUIRE(requests.size() == 1);
    return requests[0];
  };
  CHECK(sent({"show"}).action == Action::show_hud);
  CHECK(sent({"hide"}).action == Action::hide_hud);
  CHECK(sent({"toggle"}).action == Action::toggle_hud);
  CHECK(sent({"freeze"}).action == Action::toggle_freeze);
  CHECK(sent({"preset"}).action == Action::next_preset);
  const Request preset = sent({"preset", "Minimal"});
  CHECK((preset.action == Action::set_preset && preset.preset == Preset::minimal));
  CHECK(sent({"mark", "a \"b\"\n=c"}).mark == "a \"b\"\n=c");
  const Request capture = sent({"capture", "a.zst", "--delay", "1.5", "--duration", "2min"});
  CHECK(capture.action == Action::start_capture);
  CHECK(capture.capture.path == fs::current_path() / "a.zst");
  CHECK(capture.capture.delay == 1500 * millisecond);
  CHECK(capture.capture.duration == 120 * second);
  CHECK(sent({"capture", "--toggle"}).action == Action::stop_capture);
  CHECK(sent({"save", "/b.zst"}).capture.path == "/b.zst");
}

TEST_CASE("ctl: it waits for the file, and fails when the file does") {
  SUBCASE("saved") {
    const Game game("game.exe");
    CHECK(contains(ctl({"stop"}).err, "no capture is running"));
    CHECK(contains(ctl({"capture"}).out, "recording for"));
    CHECK(contains(ctl({"stop"}).out, "saved to /done.zst"));
  }
  SUBCASE("failed") {
    const Game game("game.exe", 1, State::failed);
    for (const Words& words : {Words{"save"}, Words{"capture", "--wait"}}) {
      const Outcome outcome = ctl(words);
      CHECK(outcome.exit_code == 1);
      CHECK(contains(outcome.err, "the disk is full"));
    }
  }
}

TEST_CASE("ctl: it acts only where the choice of game is clear") {
  Game first("First.exe"), helper("helper", 0);
  CHECK(ctl({"hide"}, 2).exit_code == 0);
  CHECK(first.take_requests().size() == 1);
  Game other("second");
  CHECK(contains(ctl({"hide"}, 3).err, "--game"));
  CHECK(contains(ctl({"hide", "--game", "third"}, 3).err, "First.exe"));
  CHECK(ctl({"--game", "first", "show"}, 3).exit_code == 0);
  CHECK(first.take_requests().size() == 1);
  CHECK(other.take_requests().empty());
  CHECK(helper.take_requests().empty());
  CHECK(ctl({"hide", "--all"}, 3).exit_code == 0);
  for (Game* game : {&first, &other, &helper}) CHECK(game->take_requests().size() == 1);
}

TEST_CASE("ctl: bad arguments reach no game") {
  Game game("game.exe");
  for (const Words& words :
       {Words{"capture", "--delay", "nan"}, Words{"capture", "--duration=-1"}, Words{"preset", "huge"},
        Words{"mark", std::string(300, 'x')}, Words{"mark"}, Words{"hid"}}) {
    CHECK(ctl(words).exit_code != 0);
  }
  CHECK(game.take_requests().empty());
}

TEST_CASE("ctl: a game's name stays text") {
  const std::string name = "\x1b[2J\"a\"\n\\";
  Game game(name, 77);
  CHECK(contains(ctl({}).out, text("?[2J\"a\"?\\ ({})", getpid())));
  const TempFolder folder;
  write_file(folder / "list.json", ctl({"list", "--json"}).out);
  CHECK(run({"jq", "-j", ".[0] | .game, .frames, .pid, .gpu", folder / "list.json"}).out ==
        text("{}77{}null", name, getpid()));

  game.controls.reset();
  CHECK(ctl({"--json"}, 0).out == "[]\n");
  CHECK(contains(ctl({"show"}, 0).err, "RINGSIDE=1"));
}
