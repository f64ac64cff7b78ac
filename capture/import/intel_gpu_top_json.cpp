#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <stdexcept>

#include "capture/import/cells.hpp"
#include "capture/import/intel_gpu_top.hpp"
#include "sampler/base/text.hpp"

namespace ringside::intel_gpu_top {
namespace {

using Object = simdjson::dom::object;

constexpr std::size_t largest_record = 16 << 20, most_series = 4096;
constexpr double longest_period_ms = 86'400'000;

// Finds the records in a stream, whatever brackets and commas stand between them or not.
class Records {
 public:
  explicit Records(Input& input) : input_(input) {}

  // Of a record that is cut off, it gives the groups that are complete.
  bool next(std::string& record, bool& cut_off) {
    record.clear();
    std::size_t depth = 0, complete_size = 0, complete_depth = 0;
    bool in_string = false, escaped = false;
    while (!rest_.empty() || !(rest_ = input_.take(64 << 10)).empty()) {
      if (depth == 0) rest_.remove_prefix(std::min(rest_.find('{'), rest_.size()));
      for (std::size_t at = 0; at < rest_.size(); ++at) {
        const char letter = rest_[at];
        if (in_string) {
          // The tool does not escape a quote in a process's name, so a line ends a string too.
          in_string = letter != '\n' && (std::exchange(escaped, letter == '\\' && !escaped) || letter != '"');
        } else if (letter == '"') {
          in_string = true;
          escaped = false;
        } else if (letter == '{') {
          ++depth;
        } else if (letter == '}') {
          complete_size = record.size() + at + 1;
          if ((complete_depth = --depth) > 0) continue;
          record += rest_.substr(0, at + 1);
          rest_.remove_prefix(at + 1);
          return true;
        }
      }
      record += std::exchange(rest_, {});
      if (record.size() > largest_record) {
        throw std::runtime_error(
            text("a record is larger than the limit of {} MiB. Check that it is intel_gpu_top's output.",
                 largest_record >> 20));
      }
    }
    cut_off |= depth > 0;
    record.resize(complete_size);
    record.append(complete_depth, '}');
    return complete_size > 0;
  }

 private:
  Input& input_;
  std::string_view rest_;
};

// Clients' numbers are strings.
std::optional<double> number_at(Object object, std::string_view key) {
  double number = 0;
  std::string_view digits;
  if (object[key].get(number) == simdjson::SUCCESS) return number;
  return object[key].get(digits) == simdjson::SUCCESS ? parse_number(digits, '.') : std::nullopt;
}

std::optional<std::uint64_t> count_at(Object object, std::string_view key, double limit) {
  const auto number = number_at(object, key);
  return number && *number >= 0 && *number < limit ? std::optional(static_cast<std::uint64_t>(*number))
                                                   : std::nullopt;
}

template <typename Visit>
void each_object_in(Object parent, Visit visit) {
  for (const auto member : parent) {
    if (Object object; member.value.get(object) == simdjson::SUCCESS) visit(member.key, object);
  }
}

template <typename Visit>
void each_object_in(Object parent, std::string_view key, Visit visit) {
  if (Object object; parent[key].get(object) == simdjson::SUCCESS) each_object_in(object, visit);
}

std::string our_engine(std::string_view name) {
  return printable(translate_engine(name, &EngineName::json, &EngineName::ours));
}

Client read_client(std::string_view id, Object object) {
  Client client{.pid = static_cast<std::int32_t>(count_at(object, "pid", INT32_MAX).value_or(0))};
  std::from_chars(id.data(), id.data() + id.size(), client.id);
  if (std::string_view name; object["name"].get(name) == simdjson::SUCCESS) client.name = printable(name);
  each_object_in(object, "engine-classes", [&](std::string_view name, Object engine) {
    client.engines.push_back({our_engine(name), number_at(engine, "busy")});
  });
  each_object_in(object, "memory", [&](std::string_view name, Object sizes) {
    Client::Memory& memory = client.memory.emplace_back(Client::Memory{printable(name)});
    for (const auto& [key, field] : memory_keys) memory.*field = count_at(sizes, key, 1e18);
  });
  return client;
}

class Converter {
 public:
  Batch convert(Object record, Nanos time) {
    Batch batch{.time = time};
    each_object_in(record, [&](std::string_view group, Object object) {
      if (group == "engines") {
        each_object_in(object, [&](std::string_view name, Object engine) {
          add_engine(our_engine(name), engine, batch);
        });
      } else if (group == "clients") {
        ClientList& list = batch.client_lists.emplace_back(ClientList{.time = time});
        each_object_in(object, [&](std::string_view id, Object client) {
          list.clients.push_back(read_client(id, client));
        });
      } else {
        add_counters(group, object, batch);
      }
    });
    return batch;
  }

 private:
  void add(const Metric& metric, Scope scope, const std::string& instance, double value, Batch& batch) {
    SeriesRef& series = series_[{metric.name, instance}];
    if (series_.size() > most_series) {
      throw std::runtime_error(
          text("it has more than the limit of {} counters. Check that it is intel_gpu_top's output.",
               most_series));
    }
    if (!series) series = series_of(metric, scope, instance);
    batch.readings.push_back({series, batch.time, value});
  }

  void add_engine(const std::string& name, Object engine, Batch& batch) {
    for (const EngineCounter& counter : engine_counters) {
      if (const auto value = number_at(engine, counter.key))
        add(counter.metric, Scope::gpu, name, *value, batch);
    }
  }

  void add_counters(std::string_view group, Object object, Batch& batch) {
    int gt = 0;
    if (const auto suffix = group.find("-gt"); suffix != std::string_view::npos) {
      std::from_chars(group.data() + suffix + 3, group.data() + group.size(), gt);
      group = group.substr(0, suffix);
    }
    for (const Counter& counter : counters) {
      const auto value = counter.group == group ? number_at(object, counter.key) : std::nullopt;
      if (value) add(counter.metric, counter.scope, gt_instance(gt), *value * counter.factor, batch);
    }
  }

  std::map<std::pair<std::string_view, std::string>, SeriesRef> series_;
};

// Holds the first record back until the second shows whether it covered a full period.
class Sequence {
 public:
  explicit Sequence(Import& import) : import_(import) {}

  void add(Object record, Nanos period) {
    if (time_ > INT64_MAX / 2)
      throw std::runtime_error("its periods add up to centuries. Check the durations.");
    Batch batch = converter_.convert(record, time_ += period);
    if (++count_ == 1) {
      first_ = std::move(batch);
      return;
    }
    if (count_ == 2) release_first(first_.time >= period / 4);
    import_.add(batch);
  }

  void finish() {
    if (count_ == 0) throw std::runtime_error("it has no record with a period. Record for longer.");
    if (count_ == 1) release_first(true);
  }

 private:
  void release_first(bool is_full) {
    if (!first_.readings.empty()) import_.add(run_start(first_.readings.front().series));
    if (is_full) {
      import_.add(first_);
    } else {
      import_.info.notes.push_back(
          text("The first record covers only {:.0f} ms and is left out.", to_milliseconds(first_.time)));
    }
  }

  Import& import_;
  Converter converter_;
  Batch first_;
  std::uint64_t count_ = 0;
  Nanos time_ = 0;
};

bool is_utf16(std::string_view head) { return head.substr(0, 16).find('\0') != std::string_view::npos; }

void read(Input& input, Import& import) {
  if (is_utf16(input.peek(16))) throw std::runtime_error("it is saved as UTF-16. Save it as UTF-8.");
  Records records(input);
  Sequence sequence(import);
  simdjson::dom::parser parser;
  std::uint64_t number = 0, without_clients = 0;
  for (std::string content; records.next(content, import.info.cut_off);) {
    ++number;
    Object record, period;
    auto error = parser.parse(content).get(record);
    const auto clients = error != simdjson::SUCCESS ? content.find("\"clients\"") : std::string::npos;
    if (clients != std::string::npos) {
      content.replace(clients, std::string::npos, "\"\":0}");
      error = parser.parse(content).get(record);
      ++without_clients;
    }
    if (error != simdjson::SUCCESS) {
      throw std::runtime_error(text("record {} is not valid JSON. Correct it or remove it.", number));
    }
    const auto duration =
        record["period"].get(period) == simdjson::SUCCESS ? number_at(period, "duration") : std::nullopt;
    if (!duration || *duration < 0 || *duration > longest_period_ms) {
      throw std::runtime_error(
          text("record {} has no period of up to a day. Correct it or remove it.", number));
    }
    sequence.add(record, std::llround(*duration * millisecond));
  }
  sequence.finish();
  if (without_clients > 0) {
    import.info.notes.push_back(text(
        "The clients of {} records are left out, because a name there is not valid JSON.", without_clients));
  }
}

bool recognises(std::string_view head) {
  std::string letters(head);
  std::erase(letters, '\0');
  return letters.find("\"period\"") != std::string::npos && letters.find("\"duration\"") != std::string::npos;
}

}  // namespace

Importer json_importer() { return {"intel_gpu_top JSON", recognises, read}; }

}  // namespace ringside::intel_gpu_top
