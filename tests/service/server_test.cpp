#include "tools/service/server.hpp"

#include <doctest/doctest.h>

#include "sampler/base/text.hpp"
#include "sampler/base/thread.hpp"
#include "sampler/common_metrics.hpp"
#include "sampler/feed/subscriber.hpp"
#include "sampler/snapshot_builder.hpp"
#include "tests/fake_gpu/queries.hpp"
#include "tests/support/paths.hpp"

namespace ringside::test {
namespace {

// Answers with as many readings as the request's interval has nanoseconds.
class TestServer {
 public:
  explicit TestServer(const std::string& socket, service::Policy policy = {}) {
    policy.refusal = [](const service::Peer&) { return std::string(); };
    policy.answerer = [this](const service::Peer&) {
      return [held = open_](const feed::Request& request, Batch& out) {
        out.readings.assign(request.interval,
                            {make_series(metrics::gpu_clock, Scope::gpu, "pmu"), now(), 900});
      };
    };
    std::vector<Descriptor> listeners;
    unlink(socket.c_str());
    listeners.push_back(service::listen_on(socket));
    server_.emplace(std::move(listeners), policy);
    worker_.emplace("server", [this](Doorbell& bell) {
      while (!server_->serve(unknown_time, bell.descriptor())) continue;
    });
  }

  long answerers() const { return open_.use_count() - 1; }

 private:
  std::shared_ptr<int> open_ = std::make_shared<int>();
  std::optional<service::Server> server_;
  std::optional<Worker> worker_;
};

Descriptor connect_raw(const std::string& path) {
  const feed::Address address(path);
  Descriptor client(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  REQUIRE(connect(client.get(), address.get(), address.size) == 0);
  return client;
}

void send_raw(const Descriptor& client, const std::string& packet) {
  REQUIRE(send(client.get(), packet.data(), packet.size(), MSG_NOSIGNAL) > 0);
}

std::size_t ask(feed::Connection& connection, Nanos readings = 1) {
  Batch batch;
  connection.exchange({.interval = readings}, batch, 30 * second);
  return batch.readings.size();
}

TEST_CASE("a client that never reads its reply holds up no other, and loses its counters") {
  const TempFolder folder;
  const TestServer server(folder / "socket", {.grace = 200 * millisecond});
  const Descriptor stalled = connect_raw(folder / "socket");
  for (int i = 0; i < 3; ++i) send_raw(stalled, feed::encode_request({.interval = 100'000}));
  feed::Connection other(folder / "socket");
  CHECK(ask(other, 100'000) == 100'000);
  CHECK(eventually([&] { return server.answerers() == 0; }));
  CHECK(ask(other) == 1);
}

TEST_CASE("garbage and oversized packets end only their own connection") {
  const TempFolder folder;
  const TestServer server(folder / "socket");
  feed::Connection good(folder / "socket");
  for (const auto& [packet, complaint] : {std::pair{std::string("GET / HTTP/1.1"), "malformed"},
                                          {std::string(feed::largest_packet + 1, 'R'), "too large"}}) {
    const Descriptor client = connect_raw(folder / "socket");
    send_raw(client, packet);
    std::string reply(200, 0);
    CHECK(recv(client.get(), reply.data(), reply.size(), 0) > 0);
    CHECK(contains(reply, complaint));
    CHECK(recv(client.get(), reply.data(), reply.size(), 0) == 0);
    CHECK(ask(good) == 1);
  }
}

TEST_CASE("clients and their requests are limited") {
  const TempFolder folder;
  const TestServer server(folder / "socket",
                          {.most_per_user = 1, .request_spacing = 20 * millisecond, .request_burst = 2});
  feed::Connection first(folder / "socket"), too_many(folder / "socket");
  CHECK_THROWS_WITH(ask(too_many), doctest::Contains("too many clients"));
  const Nanos began = now();
  for (int i = 0; i < 13; ++i) ask(first);
  CHECK(now() - began >= 200 * millisecond);
}

TEST_CASE("a subscriber says what is needed, takes that back once the service is there, and outlives it") {
  const TempFolder folder;
  const feed::Request request{{.engines = true}, 1};
  feed::Subscriber subscriber({folder / "absent", folder / "socket"}, request.interest);
  SnapshotBuilder hud;
  Nanos time = now();
  const auto shown = [&] {
    Batch batch;
    subscriber.ask(time += 3 * second, request, batch);
    hud.add(batch);
    return Batch{.readings = hud.build(time, false).readings};
  };
  for (int round = 0; round < 2; ++round) {
    CHECK(contains(reason_of(shown(), "engine.runnable"), "needs ringside-service"));
    {
      const TestServer server(folder / "socket");
      const Batch running = shown();
      CHECK(value_of(running, "gpu.clock") == 900);
      CHECK(find_reading(running, "engine.runnable") == nullptr);
    }
    CHECK(reason_of(shown(), "gpu.clock") == "ringside-service has stopped");
  }
}

TEST_CASE("a service that hangs is given up on") {
  const TempFolder folder;
  const Descriptor deaf = service::listen_on(folder / "socket");
  Batch batch;
  CHECK_THROWS_WITH(feed::Connection(folder / "socket").exchange({}, batch, 20 * millisecond),
                    doctest::Contains("does not answer"));
}

}  // namespace
}  // namespace ringside::test
