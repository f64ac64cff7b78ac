#pragma once

#include <functional>
#include <map>

#include "sampler/feed/protocol.hpp"
#include "sampler/sensors/gpu.hpp"
#include "tools/counters/base/meter.hpp"

namespace ringside::counters {

class OaCatalogue;
class OaReader;

// Every counter that needs privilege. Each is opened for its first reader and closed after its last.
class Counters {
 public:
  void close_unread();
  // Does that, and empties the kernel's buffers. Returns whether anything is still open.
  bool poll();

 private:
  friend class Subscription;

  template <typename Kind>
  std::shared_ptr<Kind> share(const std::string& key, const std::function<std::shared_ptr<Kind>()>& open);
  std::unique_ptr<OaReader> open_oa(const Gpu& gpu, const feed::Interest& interest);

  Host host_;
  std::map<std::string, std::shared_ptr<const OaCatalogue>> catalogues_;  // by GPU
  std::map<std::string, std::shared_ptr<Meter>> meters_;
};

// What one client reads of them. What cannot be opened gives its reason, and is tried again later.
class Subscription {
 public:
  Subscription(Counters& counters, feed::Interest interest);
  ~Subscription();

  const feed::Interest& interest() const { return interest_; }
  void sample(Nanos time, const feed::Request& request, Batch& out);

 private:
  struct Part;
  void add_part(std::vector<SeriesRef> placeholders, std::function<std::unique_ptr<Source>(const Gpu&)> open);
  void start(Part& part);

  Counters& counters_;
  feed::Interest interest_;
  std::vector<Part> parts_;
};

}  // namespace ringside::counters
