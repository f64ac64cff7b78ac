#include "tools/ctl/games.hpp"

#include <poll.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <stdexcept>

#include "layer/control/protocol.hpp"
#include "layer/control/socket.hpp"
#include "layer/settings/game_name.hpp"
#include "sampler/base/text.hpp"

namespace ringside::tools {
namespace {

constexpr Nanos patience = 3 * second;

std::set<std::string> socket_names() {
  std::ifstream table("/proc/net/unix");
  if (!table) throw std::runtime_error("cannot read /proc/net/unix, which lists the games; mount /proc");
  const std::string marker = " @" + control::name_prefix();
  std::set<std::string> names;
  for (std::string line; std::getline(table, line);) {
    if (const auto at = line.find(marker); at != std::string::npos) names.insert(line.substr(at + 2));
  }
  return names;
}

// Empty unless the socket's owner is this user, to whom alone anything is sent.
Descriptor open_request(Game& game, const Request& request) {
  Descriptor socket = control::new_socket();
  const control::Address address(game.socket);
  if (connect(socket.get(), address.get(), address.size) != 0) return {};
  const auto peer = control::trusted_peer(socket.get());
  if (!peer || !control::send_packet(socket.get(), control::encode(request))) return {};
  game.pid = *peer;
  return socket;
}

void take_answer(Game& game, const Descriptor& socket, Nanos deadline) {
  pollfd answered{socket.get(), POLLIN, 0};
  const timespec limit = to_timespec(std::max<Nanos>(deadline - now(), 0));
  const bool silent = socket && ppoll(&answered, 1, &limit, nullptr) <= 0;
  const std::string packet = control::receive_packet(socket.get());
  game.status = control::decode_status(packet);
  if (game.status) return;
  game.problem = silent           ? "it does not answer; if it is paused, resume it"
                 : packet.empty() ? "it has ended"
                                  : "it runs another version of Ringside; restart it";
}

std::string titles(const std::vector<Game>& games) {
  std::string result;
  for (const Game& game : games) result += "\n  " + game.title();
  return result;
}

}  // namespace

std::string Game::title() const {
  return text("{} ({})", status ? printable(status->subject.game) : "a game",
              pid != 0 ? std::to_string(pid) : "PID unknown");
}

std::vector<Game> running_games() {
  // All are asked before any is waited for, so several paused games cost one wait.
  std::vector<Game> games;
  std::vector<Descriptor> sockets;
  for (const std::string& name : socket_names()) {
    Game game{.socket = name};
    if (Descriptor socket = open_request(game, {})) {
      games.push_back(game);
      sockets.push_back(std::move(socket));
    }
  }
  const Nanos deadline = now() + patience;
  for (std::size_t i = 0; i < games.size(); ++i) take_answer(games[i], sockets[i], deadline);
  std::stable_sort(games.begin(), games.end(),
                   [](const Game& left, const Game& right) { return left.pid < right.pid; });
  return games;
}

void ask(Game& game, const Request& request) {
  take_answer(game, open_request(game, request), now() + patience);
}

std::vector<Game> choose(std::vector<Game> games, const std::string& wanted, bool all) {
  if (games.empty()) {
    throw std::runtime_error("no game is running with Ringside. Start one with RINGSIDE=1 or `ringside run`");
  }
  std::vector<Game> chosen;
  std::copy_if(games.begin(), games.end(), std::back_inserter(chosen), [&wanted](const Game& game) {
    return wanted.empty() || wanted == std::to_string(game.pid) ||
           (game.status && names_game(wanted, game.status->subject.game));
  });
  if (chosen.empty())
    throw std::runtime_error(text("no running game is '{}'. These are:{}", wanted, titles(games)));
  if (all) return chosen;
  // A game's helper programs may load Vulkan too, but they show nothing.
  const auto shows_nothing = [](const Game& game) { return game.status && game.status->frames == 0; };
  if (!std::all_of(chosen.begin(), chosen.end(), shows_nothing)) std::erase_if(chosen, shows_nothing);
  if (chosen.size() > 1) {
    throw std::runtime_error(
        text("several games are running. Add --game with a name or PID, or --all:{}", titles(chosen)));
  }
  return chosen;
}

}  // namespace ringside::tools
