#pragma once

#include <vector>

#include "sampler/findings.hpp"

namespace ringside::tools {

// Where the viewer is in a recording, and which stretch of it the overview shows.
class Player {
 public:
  Player(Nanos begin, Nanos end) : begin_(begin), end_(end), time_(begin), span_(whole()), shown_(begin) {}

  Nanos time() const { return time_; }
  bool playing() const { return playing_; }
  double speed() const { return speed_; }
  Nanos shown_begin() const { return shown_; }
  Nanos shown_span() const { return span_; }
  int timeline_frames() const { return timeline_frames_; }

  void toggle_play();
  void pause() { playing_ = false; }
  void advance(Nanos elapsed);
  void change_speed(double factor);

  void seek(Nanos time);
  void scrub(double share);  // of the overview's width
  // Pauses at the end of the next or the previous hitch, if there is one.
  void jump_to_hitch(const std::vector<Hitch>& hitches, bool forward);

  // A factor over 1 zooms in, round the current time.
  void zoom(double factor);
  void zoom_timeline(bool in);

 private:
  Nanos whole() const { return end_ > begin_ ? end_ - begin_ : 1; }
  void show_from(Nanos begin);

  Nanos begin_, end_, time_, span_, shown_;
  bool playing_ = false;
  double speed_ = 1;
  int timeline_frames_ = 4;
};

}  // namespace ringside::tools
