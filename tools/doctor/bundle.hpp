#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "sampler/sensors/host.hpp"

namespace ringside::tools {

// A host that saves what the sources read of it, and so nothing else of the machine, as a bundle.
class BundleRecorder final : public Host {
 public:
  // Throws unless `folder` is new or empty.
  BundleRecorder(std::string root, std::filesystem::path folder);

  FileText read(const std::string& path, Descriptor* kept) const override;
  bool exists(const std::string& path) const override;
  std::vector<std::string> list(const std::string& folder) const override;
  std::string link_target(const std::string& path) const override;

  // Writes all that has been read so far as the next reading, taken at `time`.
  void save_step(Nanos time);
  void save_report(std::string_view report) const;

 private:
  void save_links(const std::filesystem::path& step) const;

  std::filesystem::path folder_;
  int steps_ = 0;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::string> files_, links_;
  mutable std::set<std::string> folders_;
};

}  // namespace ringside::tools
