#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "capture/diagnosis/threads.hpp"
#include "sampler/findings.hpp"

namespace ringside::diagnosis {

// What sensors and other clients say about the game's GPU. They are read far less often than frames come.
class WholeGpu {
 public:
  explicit WholeGpu(std::string gpu_id) : gpu_id_(std::move(gpu_id)) {}

  void add(const Reading& reading);
  void add(const ClientList& list);

  std::optional<double> busy_share(Span span) const;

  // Whether the readings that cover a moment have come, or never will.
  bool has_reported(Nanos time) const;
  // Names another client or throttling as the cause of a hitch in which the GPU was `excess` late.
  void explain(Hitch& hitch, Nanos excess) const;

 private:
  struct Sample {
    Nanos time = 0;
    double value = 0;
  };
  struct Limit {
    std::string name;
    std::deque<Sample> samples;
  };
  struct Rival {
    std::int32_t pid = 0;
    std::string name;
    double share = 0;
  };
  struct Rivals {
    Nanos time = 0;
    std::vector<Rival> clients;
  };

  bool is_ours(const std::string& device) const { return gpu_id_.empty() || device == gpu_id_; }
  bool blame_rival(Hitch& hitch, Nanos excess) const;
  void blame_limit(Hitch& hitch) const;

  std::string gpu_id_;
  std::deque<Sample> busy_, clock_;
  std::vector<Limit> limits_;
  std::deque<Rivals> rivals_;
};

}  // namespace ringside::diagnosis
