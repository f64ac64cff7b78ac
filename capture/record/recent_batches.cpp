#include "capture/record/recent_batches.hpp"

#include "sampler/base/text.hpp"

namespace ringside {

void RecentBatches::add(PackedRef batch) {
  forget_older(batch->time);
  memory_ += batch->memory();
  batches_.push_back(std::move(batch));
  while (memory_ > most_memory && shed_ < batches_.size()) shed_oldest_submissions();
  while (memory_ > most_memory) {
    batches_shed_until_ = batches_.front()->time;
    drop_oldest();
  }
}

void RecentBatches::forget_older(Nanos time) {
  while (!batches_.empty() && batches_.front()->time <= time - span) drop_oldest();
}

std::vector<std::string> RecentBatches::notes() const {
  std::vector<std::string> notes;
  if (batches_.empty()) return notes;
  const Nanos first = batches_.front()->time, last = batches_.back()->time;
  if (submissions_shed_until_ >= first) {
    notes.push_back(
        text("To stay within 16 MB, the flight recorder kept single submissions for the last {:.1f} s only. "
             "Frames and queue figures are not affected.",
             to_seconds(last - submissions_shed_until_)));
  }
  if (batches_shed_until_ > last - span) {
    notes.push_back(text("To stay within 16 MB, the flight recorder kept {:.1f} s instead of {:.0f} s.",
                         to_seconds(last - batches_shed_until_), to_seconds(span)));
  }
  return notes;
}

void RecentBatches::drop_oldest() {
  memory_ -= batches_.front()->memory();
  batches_.pop_front();
  if (shed_ > 0) --shed_;
}

void RecentBatches::shed_oldest_submissions() {
  PackedRef& batch = batches_[shed_++];
  if (batch->submissions.empty()) return;
  // A copy, because a writer may be reading the original.
  auto lighter =
      std::make_shared<const PackedBatch>(PackedBatch{batch->time, batch->records, {}, batch->series});
  memory_ = memory_ - batch->memory() + lighter->memory();
  submissions_shed_until_ = batch->time;
  batch = std::move(lighter);
}

}  // namespace ringside
