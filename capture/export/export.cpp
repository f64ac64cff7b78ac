#include "capture/export/export.hpp"

#include <algorithm>

namespace ringside {
namespace {

constexpr std::size_t most_early_batches = 100;

// Calls `visit` with each list of records that exports hold, and the member that says when a record begins.
template <typename Records, typename Visit>
void for_each_list(Records& batch, Visit visit) {
  visit(batch.frames, &Frame::begin);
  visit(batch.submissions, &Submission::submitted);
  visit(batch.windows, &QueueWindow::begin);
  visit(batch.calls, &Call::begin);
  visit(batch.thread_loads, &ThreadLoad::begin);
  visit(batch.readings, &Reading::time);
  visit(batch.marks, &Mark::time);
}

}  // namespace

Consumer Export::consumer() {
  return {[this](const Subject& subject) { subject_ = subject; }, [this](const Batch& batch) { add(batch); },
          exporter_.needs_submissions()};
}

void Export::add(const Batch& batch) {
  if (known(origin_)) return pass_on(batch);
  early_.push_back(batch);
  if (!batch.frames.empty() || early_.size() == most_early_batches) begin();
}

void Export::begin() {
  Nanos earliest = INT64_MAX;
  for (const Batch& batch : early_)
    for_each_list(batch, [&](const auto& records, auto time) {
      if (!records.empty() && known(records.front().*time))
        earliest = std::min(earliest, records.front().*time);
    });
  if (!early_.empty() && !early_.back().frames.empty()) earliest = early_.back().frames.front().begin;
  origin_ = earliest == INT64_MAX ? 0 : earliest;
  exporter_.begin(subject_, origin_);
  if (exporter_.needs_hitches()) diagnosis_.emplace(subject_);
  for (const Batch& batch : early_) pass_on(batch);
  early_ = {};
}

bool Export::is_in_range(Nanos time) const {
  return known(time) && time - origin_ >= range_.from && time - origin_ < range_.to;
}

void Export::pass_on_hitches() {
  for (const Hitch& hitch : hitches_)
    if (is_in_range(hitch.begin)) exporter_.add_hitch(hitch);
  hitches_.clear();
}

void Export::pass_on_windows(const std::vector<QueueWindow>& windows) {
  for (const QueueWindow& window : windows) exporter_.add_window(window);
}

void Export::pass_on(const Batch& batch) {
  if (diagnosis_) diagnosis_->add(batch, hitches_);
  pass_on_hitches();
  std::optional<Batch> part;
  if (range_.from != INT64_MIN || range_.to != INT64_MAX) {
    for_each_list(part.emplace(batch), [this](auto& records, auto time) {
      std::erase_if(records, [&](const auto& record) { return !is_in_range(record.*time); });
    });
  }
  const Batch& wanted = part ? *part : batch;
  frames_ += wanted.frames.size();
  exporter_.add(wanted);
  pass_on_windows(pool_.add(wanted.windows));
}

void Export::finish() {
  if (!known(origin_)) begin();
  if (diagnosis_) diagnosis_->finish(hitches_);
  pass_on_hitches();
  pass_on_windows(pool_.finish());
  exporter_.finish();
}

}  // namespace ringside
