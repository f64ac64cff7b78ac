#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace ringside::control {

// A library loaded at run time, so that the layer needs it only where the game does. It stays loaded.
class Library {
 public:
  explicit Library(const char* name) : handle_(dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE)) {
    if (handle_ == nullptr) throw std::runtime_error(std::string("cannot load ") + name);
  }
  ~Library() { dlclose(handle_); }
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;

  void* find(const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (address == nullptr) throw std::runtime_error(std::string("cannot find ") + symbol);
    return address;
  }

 private:
  void* handle_;
};

// In a class derived from Library, declares `member` as a pointer to the library's <prefix><member>.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define RINGSIDE_IMPORT(prefix, member) \
  decltype(&::prefix##member) member = reinterpret_cast<decltype(member)>(find(#prefix #member))
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace ringside::control
