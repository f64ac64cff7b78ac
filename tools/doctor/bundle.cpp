#include "tools/doctor/bundle.hpp"

#include <stdexcept>

#include "sampler/base/text.hpp"
#include "tools/reading/output_file.hpp"

namespace ringside::tools {
namespace {

namespace fs = std::filesystem;

bool is_fdinfo(std::string_view path) { return path.find("/fdinfo/") != std::string_view::npos; }

template <typename Keep>
std::string lines_where(std::string_view content, Keep keep) {
  std::string kept;
  for (const std::string_view line : split(content, '\n')) {
    if (!line.empty() && keep(line)) kept += text("{}\n", line);
  }
  return kept;
}

// Leaves out whatever names a process or one particular device.
std::string anonymous(const std::string& path, const std::string& content) {
  if (path.ends_with("/comm")) return text("process-{}\n", split(path, '/')[2]);
  if (path.ends_with("/information"))
    return lines_where(content, [](auto line) { return line.starts_with("Model:"); });
  if (path == "/proc/stat") return lines_where(content, [](auto line) { return line.starts_with("cpu"); });
  if (!is_fdinfo(path)) return content;
  // A descriptor's number may by now be that of any other file.
  if (content.find("drm-driver:") == std::string::npos && content.find("pasid:") == std::string::npos)
    return {};
  return lines_where(content, [](auto line) { return !line.starts_with("drm-client-name"); });
}

void write_file(const fs::path& path, std::string_view content) {
  fs::create_directories(path.parent_path());
  OutputFile file(path, {});
  file.write(content);
  file.commit();
}

}  // namespace

BundleRecorder::BundleRecorder(std::string root, fs::path folder)
    : Host(std::move(root)), folder_(std::move(folder)) {
  if (fs::exists(folder_) && !(fs::is_directory(folder_) && fs::is_empty(folder_))) {
    throw std::runtime_error(text("{} exists already. Name a new folder for the bundle.", folder_.string()));
  }
  write_file(folder_ / bundle_marker, text("{}\n", bundle_header));
}

FileText BundleRecorder::read(const std::string& path, Descriptor* kept) const {
  FileText result = Host::read(path, kept);
  const std::lock_guard lock(mutex_);
  if (result) {
    files_[path] = anonymous(path, result.content);
  } else if (result.error == ENOENT || result.error == ESRCH) {
    files_.erase(path);
  } else if (path.starts_with("/sys/")) {
    files_[path].clear();
  }
  return result;
}

bool BundleRecorder::exists(const std::string& path) const {
  if (!Host::exists(path)) return false;
  if (!path.starts_with("/sys/")) return true;
  std::error_code ignored;
  const bool is_folder = fs::is_directory(path_of(path), ignored);
  const std::lock_guard lock(mutex_);
  if (is_folder) {
    folders_.insert(path);
  } else {
    files_.try_emplace(path);
  }
  return true;
}

std::vector<std::string> BundleRecorder::list(const std::string& folder) const {
  std::vector<std::string> names = Host::list(folder);
  // Intel's reasons for throttling are listed at the start but read only while there is one.
  for (const std::string& name : names) {
    if (name.find("reason_") != std::string::npos || folder.ends_with("/engine") ||
        folder.ends_with("/engines"))
      exists(text("{}/{}", folder, name));
  }
  return names;
}

std::string BundleRecorder::link_target(const std::string& path) const {
  std::string target = Host::link_target(path);
  const bool is_descriptor = path.find("/fd/") != std::string::npos;
  if (!target.empty() && (!is_descriptor || target.starts_with("/dev/dri/"))) {
    const std::lock_guard lock(mutex_);
    links_[path] = target;
  }
  return target;
}

// A GPU's nodes share its folder through their links, so those come before any file.
void BundleRecorder::save_links(const fs::path& step) const {
  for (const auto& [path, target] : links_) {
    const fs::path link = step.string() + path, name = fs::path(target).filename();
    fs::create_directories(link.parent_path());
    if (fs::is_symlink(link)) continue;
    if (!path.ends_with("/device")) {
      fs::create_symlink(path.starts_with("/sys/") ? name : fs::path(target), link);
      continue;
    }
    const fs::path device = step / "sys/devices" / name;
    fs::create_directories(device);
    fs::create_symlink(device.lexically_relative(link.parent_path()), link);
  }
}

void BundleRecorder::save_step(Nanos time) {
  const fs::path step = folder_ / std::to_string(steps_++);
  const std::lock_guard lock(mutex_);
  save_links(step);
  for (const std::string& folder : folders_) fs::create_directories(step.string() + folder);
  for (const auto& [path, content] : files_) {
    // Of hwmon only the CPU's is read. The others' names tell what is plugged in.
    const bool unused = path.starts_with("/sys/class/hwmon/") && path.ends_with("/name") &&
                        !files_.contains(path.substr(0, path.size() - 4) + "temp1_input") &&
                        !files_.contains(path.substr(0, path.size() - 4) + "temp2_input");
    if (!unused) write_file(step.string() + path, content);
  }
  write_file(step / "time", text("{}\n", time));
  // A client that is not read again has gone.
  std::erase_if(files_, [](const auto& file) { return is_fdinfo(file.first); });
}

void BundleRecorder::save_report(std::string_view report) const {
  write_file(folder_ / "report.txt", report);
}

}  // namespace ringside::tools
