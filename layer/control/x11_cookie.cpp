#include "layer/control/x11_cookie.hpp"

#include <X11/Xauth.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "layer/control/library.hpp"
#include "sampler/base/text.hpp"

namespace ringside::control {
namespace {

struct Xau : Library {
  Xau() : Library("libXau.so.6") {}
  RINGSIDE_IMPORT(Xau, ReadAuth);
  RINGSIDE_IMPORT(Xau, DisposeAuth);
};

}  // namespace

std::string cookie_from_home(int display) {
  const char* home = std::getenv("HOME");
  if (home == nullptr) return {};
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(text("{}/.Xauthority", home).c_str(), "re"),
                                                   std::fclose);
  if (!file) return {};
  const Xau xau;
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  while (const auto entry =
             std::unique_ptr<Xauth, void (*)(Xauth*)>(xau.ReadAuth(file.get()), xau.DisposeAuth)) {
    const std::string_view address(entry->address, entry->address_length),
        number(entry->number, entry->number_length);
    const bool here = entry->family == FamilyWild || (entry->family == FamilyLocal && address == host.data());
    if (here && (number.empty() || number == text("{}", display)) &&
        std::string_view(entry->name, entry->name_length) == cookie_kind) {
      return {entry->data, entry->data_length};
    }
  }
  return {};
}

}  // namespace ringside::control
