// The layer carries its own unwinder, whose helpers abort when handed the system's. That one passes through
// our frames when a thread is cancelled or exits inside a Vulkan call, which is how Wine ends threads, and
// when something below us throws. So our frames tell any unwinder but our own that they have nothing to do.
#include <unwind.h>

extern "C" {

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

_Unwind_Reason_Code __real___gxx_personality_v0(int, _Unwind_Action, _Unwind_Exception_Class,
                                                _Unwind_Exception*, _Unwind_Context*);

_Unwind_Reason_Code __wrap___gxx_personality_v0(int version, _Unwind_Action actions,
                                                _Unwind_Exception_Class kind, _Unwind_Exception* exception,
                                                _Unwind_Context* context) {
  const auto* unwinder = static_cast<const char*>(__builtin_return_address(0));
  if (unwinder < __ehdr_start || unwinder >= __etext) return _URC_CONTINUE_UNWIND;
  return __real___gxx_personality_v0(version, actions, kind, exception, context);
}
}
