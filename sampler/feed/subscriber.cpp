#include "sampler/feed/subscriber.hpp"

#include "sampler/common_metrics.hpp"

namespace ringside::feed {
namespace {

constexpr Nanos retry_after = 2 * second;

std::vector<SeriesRef> placeholders_for(const Interest& interest) {
  std::vector<SeriesRef> series = oa_placeholders(interest, "service");
  if (!interest.engines) return series;
  for (SeriesRef& depth : depth_placeholders(interest, "service")) series.push_back(std::move(depth));
  return series;
}

}  // namespace

Subscriber::Subscriber(std::vector<std::string> sockets, const Interest& interest, Nanos patience)
    : sockets_(std::move(sockets)), patience_(patience), placeholders_(placeholders_for(interest)) {}

void Subscriber::connect() {
  for (const std::string& socket : sockets_) {
    try {
      connection_.emplace(socket);
      return;
    } catch (const Error&) {
      if (&socket == &sockets_.back()) throw;
    }
  }
}

void Subscriber::ask(Nanos time, const Request& request, Batch& out) {
  Batch reply;
  try {
    if (!connection_ && time >= next_try_) connect();
    if (connection_) {
      connection_->exchange(request, reply, patience_);
      reason_.clear();
    }
  } catch (const Error& error) {
    connection_.reset();
    reason_ = error.what();
    next_try_ = time + retry_after;
    for (const SeriesRef& series : given_) out.readings.push_back({series, time, {}, reason_});
  }
  placeholders_.explain(time, reason_, out);
  given_.clear();
  for (Reading& reading : reply.readings) {
    if (!metrics::is_oa_range(*reading.series)) {
      reading.time = time;  // the readings of one round belong together
      if (reading.value) given_.push_back(reading.series);
    }
    out.readings.push_back(std::move(reading));
  }
  for (ClientList& list : reply.client_lists) out.client_lists.push_back(std::move(list));
}

}  // namespace ringside::feed
