#include "tools/ctl/order.hpp"

#include <ctime>

namespace ringside::tools {
namespace {

using Action = Request::Action;
using State = RecordingStatus::State;

constexpr Nanos patience = 15 * second;  // longer than the game's own with a stuck disk
constexpr Nanos time_to_open_a_file = 200 * millisecond;

bool is_active(const RecordingStatus& recording) {
  return recording.state == State::delayed || recording.state == State::recording;
}

struct Order {
  Game& game;
  Request request;
  const bool until_saved;
  const GameStatus before = *game.status;
  Nanos sent = 0;

  void send() {
    if (request.action == Action::toggle_capture) {
      request.action = is_active(before.recording) ? Action::stop_capture : Action::start_capture;
    }
    if (request.action == Action::stop_capture && !is_active(before.recording)) {
      game.problem = "no capture is running; start one with `ringside ctl capture`";
      return;
    }
    ask(game, request);
    sent = now();
  }

  // A game opens and finishes files after it has answered.
  bool is_settled() {
    if (!game.problem.empty()) return true;
    const bool saving = request.action == Action::save_recent;
    if (!saving && request.action != Action::start_capture && request.action != Action::stop_capture)
      return true;
    const RecordingStatus& file = saving ? game.status->recent : game.status->recording;
    const bool changed = file.since != (saving ? before.recent : before.recording).since;
    if (changed && file.state == State::failed)
      game.problem = file.error + ". Check the folder and its free space, or name another file.";
    if (changed && (file.state == State::failed || file.state == State::saved)) return true;
    if (request.action == Action::stop_capture && before.recording.state == State::delayed)
      return !is_active(file);
    if (request.action == Action::start_capture && changed && is_active(file)) {
      if (!until_saved) return now() - sent > time_to_open_a_file;
      sent = now();
    }
    if (now() - sent > patience) game.problem = "the file is not finished; `ringside ctl` shows when it is";
    return !game.problem.empty();
  }
};

}  // namespace

void carry_out(std::vector<Game>& games, const Request& request, bool until_saved) {
  std::vector<Order> orders;
  for (Game& game : games) {
    if (game.status) orders.push_back({game, request, until_saved});
  }
  for (Order& order : orders) order.send();
  for (Order& order : orders) {
    // A benchmark is asked seldom, so as not to disturb it.
    const timespec pause = to_timespec((until_saved ? 250 : 25) * millisecond);
    while (!order.is_settled()) {
      nanosleep(&pause, nullptr);
      ask(order.game, {});
    }
  }
}

}  // namespace ringside::tools
