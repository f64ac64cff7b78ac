#include <limits>
#include <random>

#include "capture/fields.hpp"
#include "capture/record/packed_batch.hpp"
#include "capture/writer.hpp"
#include "tests/capture/helpers.hpp"

using namespace ringside;
using namespace ringside::test;

// Initialises any member, so that a struct's members can be counted.
struct Anything {
  template <typename Value>
  operator Value() const;
};

namespace {

template <typename Record, typename... Members>
constexpr std::size_t count_members() {
  if constexpr (requires { Record{Members{}..., Anything{}}; })
    return count_members<Record, Members..., Anything>();
  return sizeof...(Members);
}

template <typename Record>
constexpr std::size_t count_fields = std::tuple_size_v<decltype(format::fields<Record>)>;

// Gives every listed field a random value, or makes it unknown where it may be.
class Scrambler {
 public:
  Batch batch() {
    Batch result;
    fill(result);
    format::for_each(format::lists, [&](const auto& list) { fill(result.*list.member); });
    return result;
  }

 private:
  template <typename Value>
  void fill(Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      value = static_cast<Value>(random_() % format::names_of(value).size());
    } else if constexpr (std::is_same_v<Value, bool>) {
      value = one_in(2);
    } else if constexpr (std::is_integral_v<Value>) {
      value = static_cast<Value>(random_() >> random_() % 64);
    } else {
      format::for_each(format::fields<Value>, [&](const auto& field) { fill(value.*field.member); });
      if constexpr (requires { value.end - value.begin; }) value.end = std::max(value.begin, value.end);
      if constexpr (std::is_same_v<Value, QueueInfo>) value.id %= 100;
    }
  }
  void fill(Nanos& time) {
    if (known(time) || one_in(2)) time = static_cast<Nanos>(random_()) >> (9 + random_() % 55);
  }
  void fill(double& value) {
    value = std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(random_),
                       static_cast<int>(random_() % 200) - 100);
  }
  void fill(std::string& words) {
    constexpr std::string_view pieces[] = {"a",         "\"", "\\", "\n",      "\x1b[2J",
                                           "</script>", "é",  "🎮",  {"\0", 1}, "\x7f"};
    while (!one_in(4)) words += pieces[random_() % std::size(pieces)];
  }
  void fill(SeriesRef& series) {
    if (!latest_ || one_in(3)) {
      Series fresh;
      fill(fresh);
      latest_ = std::make_shared<const Series>(fresh);
    }
    series = latest_;
  }
  template <typename Value>
  void fill(std::optional<Value>& maybe) {
    if (one_in(2)) fill(maybe.emplace());
  }
  template <typename Record>
  void fill(std::vector<Record>& records) {
    records.resize(std::is_same_v<Record, Submission> && one_in(20) ? 1300 : random_() % 4);
    for (Record& record : records) fill(record);
  }
  bool one_in(unsigned count) { return random_() % count == 0; }

  std::mt19937_64 random_{7};
  SeriesRef latest_;
};

template <typename Value>
bool same(const Value& one, const Value& other) {
  if constexpr (std::is_same_v<Value, SeriesRef>) {
    return *one == *other;
  } else if constexpr (std::is_aggregate_v<Value>) {
    bool result = true;
    const auto compare = [&](const auto& field) { result &= same(one.*field.member, other.*field.member); };
    format::for_each(format::fields<Value>, compare);
    if constexpr (std::is_same_v<Value, Batch>) format::for_each(format::lists, compare);
    return result;
  } else if constexpr (requires { one.size(); }) {
    return std::equal(one.begin(), one.end(), other.begin(), other.end(), same<typename Value::value_type>);
  } else {
    return one == other;
  }
}

}  // namespace

TEST_CASE_TEMPLATE("capture/fields.hpp lists every member", Record, Subject, QueueInfo, Submission,
                   QueueWindow, Frame, Call, ThreadLoad, Series, Reading, Client, Client::Engine,
                   Client::Memory, ClientList, Mark) {
  CHECK(count_fields<Record> == count_members<Record>());
}

TEST_CASE("capture/fields.hpp lists every part of a batch") {
  CHECK(count_fields<Batch> + std::tuple_size_v<decltype(format::lists)> == count_members<Batch>());
}

TEST_CASE("random batches come back as they were, from a file and from the flight recorder's packing") {
  const TempFolder folder;
  const Subject subject{"gäme \"1\"", 77, "", "GPU", "driver", "0000:00:02.0"};
  CaptureWriter writer(folder / "random", subject, 123 * second);
  Scrambler scrambler;
  std::vector<Batch> written;
  Batch unpacked;
  for (int i = 0; i < 200; ++i) {
    written.push_back(scrambler.batch());
    writer.add(written.back());
    unpack(*pack(written.back()), unpacked);
    CHECK(same(unpacked, written.back()));
  }
  writer.finish();

  const Contents contents = read_all(writer.path());
  CHECK(same(contents.info.subject, subject));
  CHECK(same(contents.batches, written));
  CHECK(!contents.info.cut_off);
  CHECK(read_all(writer.path(), false).all(&Batch::submissions).empty());
  CHECK(shell(R"(zstdcat "$1" | jq -s 'map(select(.type == "batch")) | length')", {writer.path()}) ==
        "200\n");
}

TEST_CASE("zstdcat and jq see times from the origin, null for unknown, and descriptions") {
  const TempFolder folder;
  const SeriesRef series = make_series({"gpu.fan", "Fan", "RPM", "How fast it spins."}, Scope::gpu, "hwmon");
  CaptureWriter writer(folder / "file", {"cut \xe2\x82"}, second, {&series, 1});
  writer.add({.frames = {{.begin = second + 5, .end = second + 12}},
              .submissions = {{.submitted = second + 6, .started = second + 9}},
              .readings = {{series, second, std::numeric_limits<double>::infinity()}}});
  writer.flush();
  const auto query = [&](const std::string& filter) {
    return shell(R"(zstdcat "$1" | jq -cj "$2")", {writer.path(), filter});
  };
  CHECK(
      query(
          R"(select(.type == "header") | [.version, .game, .device, .series[0].description, .fields.frame.end != null])") ==
      R"([1,"cut ??",null,"How fast it spins.",true])");
  CHECK(query(R"(select(.type == "frame") | [.begin, .end, .gpu_busy])") == "[5,12,null]");
  CHECK(query(R"(select(.type == "submissions") | [.submitted, .until_started, .until_finished])") ==
        "[[6],[3],[null]]");
  CHECK(query(R"(select(.type == "reading") | [.metric, .value])") == R"(["gpu.fan",null])");
}

TEST_CASE("the version 1 sample still opens") {
  const Contents sample = read_all(sample_path());
  CHECK(sample.info.subject.game == "sample.exe");
  CHECK(sample.info.subject.gpu_id == "0000:03:00.0");
  CHECK(sample.info.recorded == "2027-01-02T12:00:00Z");
  CHECK(sample.info.notes == std::vector<std::string>{"A remark."});
  CHECK(!sample.info.cut_off);
  REQUIRE(sample.batches.size() == 2);
  const Batch& first = sample.batches[0];
  CHECK(first.queues.at(1).no_busy_reason == "no timestamps");
  CHECK(same(first.submissions,
             {{0, true, false, 0, 5'001'000'000, 5'001'500'000, 5'002'000'000, 5'008'000'000},
              {1, false, false, 1, 5'011'000'000}}));
  CHECK(same(first.frames.at(0),
             {0, 5'000'000'000, 5'010'000'000, 200'000, 100'000, 4322, 3'000'000, 1, 6'000'000, 5'001'000'000,
              5'002'000'000, 5'008'000'000, 500'000, 20'000, 8'000}));
  CHECK(same(first.calls, {{Call::Kind::pipeline, 4322, 5'012'000'000, 5'013'000'000}}));
  CHECK(first.thread_loads.at(0).cpu == 9 * millisecond);
  CHECK(first.windows.at(0).runnable == 45 * millisecond);
  CHECK(first.readings.at(1).series->unit == "°C");
  CHECK(first.readings.at(1).reason == "permission denied");
  CHECK(first.client_lists.at(0).clients.at(0).engines.at(0).busy_percent == 60.5);
  CHECK(first.client_lists.at(0).clients.at(0).memory.at(0).resident == 2048);
  CHECK(sample.batches[1].marks.at(0).name == "boss fight");
  CHECK(sample.batches[1].dropped == 3);
}
