#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "sampler/findings.hpp"
#include "sampler/records.hpp"

namespace ringside {

// Takes an export's bytes, a block at a time.
using Sink = std::function<void(std::string_view)>;

// Writes batches in another format as they come. Times count from the first record.
class Exporter {
 public:
  virtual ~Exporter() = default;

  // `origin` is the moment that becomes time 0.
  virtual void begin(const Subject& subject, Nanos origin) = 0;
  virtual void add(const Batch& batch) = 0;
  // A queue's load, pooled as WindowPool does. The batches' own windows are not for export.
  virtual void add_window(const QueueWindow& /*window*/) {}
  virtual void add_hitch(const Hitch& /*hitch*/) {}
  virtual void finish() = 0;
  virtual bool needs_hitches() const { return false; }
  virtual bool needs_submissions() const { return false; }
};

enum class CsvTable { frames, submissions, queues, readings, marks };

std::unique_ptr<Exporter> plain_csv_exporter(Sink sink, CsvTable table);
std::unique_ptr<Exporter> mangohud_exporter(Sink sink);
std::unique_ptr<Exporter> presentmon_exporter(Sink sink);
std::unique_ptr<Exporter> perfetto_exporter(Sink sink);

}  // namespace ringside
