#include "layer/control/protocol.hpp"

#include <charconv>
#include <limits>
#include <type_traits>

#include "layer/settings/values.hpp"

namespace ringside::control {
namespace {

// Later releases may add words at the end without changing this.
constexpr std::string_view greeting{"ringside-control/1\0", 19};
constexpr std::size_t longest_name = 512;
constexpr auto last_preset = static_cast<Preset>(preset_names.size() - 1);

struct Writer {
  void operator()(const std::string& word, std::size_t longest) {
    packet.append(std::string_view(word.c_str()).substr(0, longest)).push_back('\0');
  }
  template <typename Value>
  void operator()(Value number, Value) {
    packet.append(std::to_string(static_cast<std::int64_t>(number))).push_back('\0');
  }

  std::string packet{greeting};
};

struct Reader {
  std::string_view next_word() {
    const std::size_t end = rest.find('\0');
    valid = valid && end != std::string_view::npos;
    const std::string_view word = rest.substr(0, end);
    rest.remove_prefix(end + 1);
    return word;
  }
  void operator()(std::string& word, std::size_t longest) {
    word = next_word();
    valid = valid && word.size() <= longest;
  }
  template <typename Value>
  void operator()(Value& number, Value most) {
    const std::string_view word = next_word();
    std::int64_t read = -1;
    const char* end = std::from_chars(word.begin(), word.end(), read).ptr;
    valid = valid && end == word.end() && read >= 0 && read <= static_cast<std::int64_t>(most);
    if (valid) number = static_cast<Value>(read);
  }

  std::string_view rest;
  bool valid = true;
};

// The words of each packet in order, with their limits.
void words(Request& request, auto& word) {
  word(request.action, Request::Action::mark);
  word(request.preset, last_preset);
  word(request.capture.path, longest_path);
  word(request.capture.delay, longest_duration);
  word(request.capture.duration, longest_duration);
  word(request.mark, longest_mark);
}

void words(GameStatus& status, auto& word) {
  Subject& subject = status.subject;
  for (auto* name : {&subject.game, &subject.engine, &subject.gpu_name, &subject.driver})
    word(*name, longest_name);
  word(status.visible, true);
  word(status.hud.preset, last_preset);
  word(status.hud.frozen, true);
  for (auto* recording : {&status.recording, &status.recent}) {
    word(recording->state, RecordingStatus::State::failed);
    word(recording->since, std::numeric_limits<Nanos>::max());
    word(recording->path, longest_path);
    word(recording->error, longest_path);
  }
  word(status.frames, std::uint64_t{std::numeric_limits<std::int64_t>::max()});
}

template <typename Message>
std::string write(Message message) {
  Writer writer;
  words(message, writer);
  return writer.packet;
}

template <typename Message>
std::optional<Message> read(std::string_view packet) {
  if (!packet.starts_with(greeting) || packet.size() > largest_packet) return std::nullopt;
  Reader reader{packet.substr(greeting.size())};
  Message message;
  words(message, reader);
  return reader.valid ? std::optional(message) : std::nullopt;
}

}  // namespace

std::string encode(const Request& request) { return write(request); }
std::string encode(const GameStatus& status) { return write(status); }
std::string refusal() { return std::string(greeting); }
std::optional<Request> decode_request(std::string_view packet) { return read<Request>(packet); }
std::optional<GameStatus> decode_status(std::string_view packet) { return read<GameStatus>(packet); }

}  // namespace ringside::control
