// The messages between the shim and rllc: a length, then 32-bit words and counted texts. wire.rs is the other side.
#pragma once

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"

#include <cstring>
#include <string>
#include <sys/socket.h>

namespace rllc {
using namespace llvm;

enum class Message : uint32_t { Greeting, Function, Body, Instructions };
enum class Point : uint32_t { Selected, BeforeStockSdwa, AfterStockSdwa, WithoutStockSdwa };
enum class Kind : uint32_t { Virtual, Physical, Imm, Explained, Block, SubRegIndex, Spelled, Opaque };
enum class Step : uint32_t {
  SendBody, Refuse, SetClass, AddBlock, Move, Insert, SetRegister, Erase, SetSuccessors, SetLiveIns, SetArguments
};

// The bits of `RegFlags`, and two that announce a further word.
enum RegBit : uint32_t {
  Def = 1, Implicit = 1 << 1, Internal = 1 << 2, Dead = 1 << 3, Killed = 1 << 4, Undef = 1 << 5,
  EarlyClobber = 1 << 6, Renamable = 1 << 7, HasSubReg = 1 << 16, HasTie = 1 << 17
};
enum InstBit : uint32_t { BundleHead = 1, InBundle = 1 << 1, HasLocation = 1 << 2, HasExtras = 1 << 3 };

constexpr uint32_t KindShift = 24;
constexpr uint32_t Absent = ~0u;
// Marks the first use of a name's number, after which its text follows.
constexpr uint32_t NewName = 1u << 31;

[[noreturn]] inline void fail(const Twine &Problem) { reportFatalUsageError("rllc's plugin: " + Problem); }

class Writer {
  SmallString<0> Bytes;

public:
  void begin(Message Type) {
    Bytes.clear();
    word(0);
    word(uint32_t(Type));
  }
  void word(uint32_t Value) {
    Bytes.resize_for_overwrite(Bytes.size() + 4);
    std::memcpy(Bytes.end() - 4, &Value, 4);
  }
  void wide(uint64_t Value) {
    word(Value);
    word(Value >> 32);
  }
  void text(StringRef Text) {
    word(Text.size());
    Bytes.append(Text);
  }
  void send(int Socket) {
    if (Bytes.size() > UINT32_MAX)
      fail("a function is too large");
    uint32_t Length = Bytes.size() - 4;
    std::memcpy(Bytes.data(), &Length, 4);
    for (StringRef Rest = Bytes; !Rest.empty();) {
      ssize_t Sent = sys::RetryAfterSignal(-1, ::send, Socket, Rest.data(), Rest.size(), MSG_NOSIGNAL);
      if (Sent < 0)
        fail("rllc is gone");
      Rest = Rest.drop_front(Sent);
    }
  }
};

class Reader {
  std::string Bytes;
  size_t Offset = 0;

  void fill(int Socket, size_t Length) {
    Bytes.resize(Length);
    for (size_t Filled = 0; Filled < Length;) {
      ssize_t Received = sys::RetryAfterSignal(-1, ::recv, Socket, &Bytes[Filled], Length - Filled, 0);
      if (Received <= 0)
        fail("rllc is gone");
      Filled += Received;
    }
    Offset = 0;
  }
  StringRef take(size_t Length) {
    if (Length > Bytes.size() - Offset)
      fail("a message ends early");
    Offset += Length;
    return {&Bytes[Offset - Length], Length};
  }

public:
  explicit Reader(int Socket) {
    fill(Socket, 4);
    fill(Socket, word());
  }
  bool atEnd() const { return Offset == Bytes.size(); }
  uint32_t word() {
    uint32_t Value;
    std::memcpy(&Value, take(4).data(), 4);
    return Value;
  }
  // Takes the next word only if it is this step.
  bool accept(Step Expected) {
    if (atEnd())
      return false;
    bool Matches = Step(word()) == Expected;
    Offset -= Matches ? 0 : 4;
    return Matches;
  }
  uint64_t wide() {
    uint64_t Low = word();
    return Low | uint64_t(word()) << 32;
  }
  StringRef text() { return take(word()); }
};
} // namespace rllc
