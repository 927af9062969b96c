// The other end of the socket: the rllc that has started llc, or else one that the shim starts.
#pragma once

#include "wire.h"

#include "llvm/Support/Path.h"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace rllc {

class Peer {
  pid_t Child = 0;

  // `rllc-tool plugin` puts a link to it beside the library.
  static std::string program() {
    Dl_info Library;
    if (!dladdr(reinterpret_cast<void *>(&program), &Library))
      fail("its own file cannot be found");
    return (sys::path::parent_path(Library.dli_fname) + "/rllc").str();
  }

public:
  int Socket;

  // A negative descriptor stands for none.
  explicit Peer(int Inherited) : Socket(Inherited) {
    if (Socket >= 0)
      return;
    int Ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends))
      fail("no socket can be made: " + sys::StrError());
    Socket = Ends[0];
    std::string Program = program(), Flag = "--rllc-serve";
    char *Arguments[] = {Program.data(), Flag.data(), nullptr};
    posix_spawn_file_actions_t Actions;
    posix_spawn_file_actions_init(&Actions);
    posix_spawn_file_actions_adddup2(&Actions, Ends[1], STDIN_FILENO);
    int Error = posix_spawn(&Child, Program.c_str(), &Actions, nullptr, Arguments, environ);
    posix_spawn_file_actions_destroy(&Actions);
    close(Ends[1]);
    if (Error)
      fail("cannot run " + Program + ": " + sys::StrError(Error));
  }

  Peer(const Peer &) = delete;

  ~Peer() {
    if (!Child)
      return;
    shutdown(Socket, SHUT_RDWR);
    close(Socket);
    sys::RetryAfterSignal(-1, waitpid, Child, nullptr, 0);
  }
};
} // namespace rllc
