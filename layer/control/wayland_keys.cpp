#include "layer/control/wayland_keys.hpp"

#include <xkbcommon/xkbcommon.h>

#include <algorithm>

#include "layer/control/library.hpp"

namespace ringside::control {
namespace {

constexpr std::uint32_t largest_keymap = 4 << 20;

struct Xkb : Library {
  Xkb() : Library("libxkbcommon.so.0") {}

  RINGSIDE_IMPORT(xkb_, context_new);
  RINGSIDE_IMPORT(xkb_, context_unref);
  RINGSIDE_IMPORT(xkb_, keymap_key_get_syms_by_level);
  RINGSIDE_IMPORT(xkb_, keymap_new_from_string);
  RINGSIDE_IMPORT(xkb_, keymap_unref);
};

Keymap read_keymap(const Descriptor& file, std::uint32_t size) {
  const Xkb xkb;
  std::string source(std::min(size, largest_keymap), '\0');
  const bool complete = pread(file.get(), source.data(), source.size(), 0) == static_cast<ssize_t>(size);
  const std::unique_ptr<xkb_context, decltype(xkb.context_unref)> context(
      xkb.context_new(XKB_CONTEXT_NO_FLAGS), xkb.context_unref);
  const std::unique_ptr<xkb_keymap, decltype(xkb.keymap_unref)> compiled(
      complete && context
          ? xkb.keymap_new_from_string(context.get(), source.c_str(), XKB_KEYMAP_FORMAT_TEXT_V1, {})
          : nullptr,
      xkb.keymap_unref);
  if (!compiled) throw std::runtime_error("cannot read the compositor's keymap");
  Keymap keymap{};
  for (std::uint32_t code = 0; code < keycodes; ++code) {
    for (std::uint32_t column = 0; column < keymap[code].size(); ++column) {
      const xkb_keysym_t* symbols = nullptr;
      if (xkb.keymap_key_get_syms_by_level(compiled.get(), code, column / 2, column % 2, &symbols) > 0) {
        keymap[code][column] = symbols[0];
      }
    }
  }
  return keymap;
}

}  // namespace

void WaylandKeys::watch(std::uint64_t surface, void* display) {
  const std::lock_guard lock(mutex_);
  const auto sharer = std::find_if(surfaces_.begin(), surfaces_.end(),
                                   [display](const auto& other) { return other.second->is_on(display); });
  surfaces_.insert_or_assign(
      surface, sharer != surfaces_.end() ? sharer->second : std::make_shared<WaylandSeats>(display, events_));
  watching_.store(true, std::memory_order_relaxed);
}

void WaylandKeys::forget(std::uint64_t surface) {
  const std::lock_guard lock(mutex_);
  surfaces_.erase(surface);
  watching_.store(!surfaces_.empty(), std::memory_order_relaxed);
}

bool WaylandKeys::collect(std::uint64_t surface) {
  if (!watching_.load(std::memory_order_relaxed)) return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  const auto seats = surfaces_.find(surface);
  if (seats != surfaces_.end()) seats->second->dispatch_pending();
  return !events_.empty();
}

std::vector<Request::Action> WaylandKeys::take_actions() {
  std::vector<WaylandKeyEvent> events;
  events.reserve(16);  // the game's thread gets this block, and so seldom allocates
  {
    const std::lock_guard lock(mutex_);
    events.swap(events_);
  }
  std::vector<Request::Action> actions;
  for (WaylandKeyEvent& event : events) {
    try {
      if (const auto action = handle(event)) actions.push_back(*action);
    } catch (const std::runtime_error& error) {
      warn_of_no_hotkeys(error);
    }
  }
  return actions;
}

std::optional<Request::Action> WaylandKeys::handle(WaylandKeyEvent& event) {
  using Kind = WaylandKeyEvent::Kind;
  SeatKeyboard& seat = keyboards_.try_emplace(event.keyboard, hotkeys_).first->second;
  switch (event.kind) {
    case Kind::keymap:
      seat.keymap = std::move(event.keymap);
      seat.keymap_size = event.value;
      break;
    case Kind::held:
      seat.keyboard.press(event.value + keycode_offset);
      break;
    case Kind::press:
      if (const Descriptor file = std::move(seat.keymap))
        seat.keyboard.set_keymap(read_keymap(file, seat.keymap_size));
      return seat.keyboard.press(event.value + keycode_offset);
    case Kind::release:
      seat.keyboard.release(event.value + keycode_offset);
      break;
    case Kind::focus_lost:
      seat.keyboard.release_all();
      break;
    case Kind::unplugged:
      keyboards_.erase(event.keyboard);
  }
  return std::nullopt;
}

}  // namespace ringside::control
