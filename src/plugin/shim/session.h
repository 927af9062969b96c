// One pipeline's talk with rllc: a function goes out, and its changes come back.
#pragma once

#include "import.h"
#include "outline.h"

#include "llvm/Target/TargetMachine.h"

namespace rllc {

enum class Change { Nothing, Code, ControlFlow };

class Session {
  int Socket;
  Writer Out;
  Names Known;
  std::optional<Outliner> Module;
  // In the order of their first visit, which is that of a MIR file.
  DenseMap<const Function *, uint32_t> Positions;
  const Function *Outlined = nullptr;

public:
  Session(int Socket, const TargetMachine &TM) : Socket(Socket) {
    Out.begin(Message::Greeting);
    Out.text(RLLC_VERSION);
    Out.word(LLVM_VERSION_MAJOR);
    Out.text(TM.getTargetCPU());
    Out.text(TM.getTargetFeatureString());
    Out.send(Socket);
  }

  Change visit(MachineFunction &MF, Point At) {
    const Function &F = MF.getFunction();
    if (!Module)
      Module.emplace(*F.getParent());
    Known.enter(MF);
    Out.begin(Message::Function);
    Out.word(uint32_t(At));
    Out.word(Positions.try_emplace(&F, Positions.size()).first->second);
    Out.text(Module->nameOf(F));
    Out.text(std::exchange(Outlined, &F) == &F ? "" : Module->outline(MF));
    Handles Handed = Exporter(MF, Out, Known, Module->Slots).run();
    Out.send(Socket);

    Reader Answer(Socket);
    if (Answer.accept(Step::SendBody)) {
      Out.begin(Message::Body);
      Out.text(Module->body(F));
      Out.send(Socket);
      Answer = Reader(Socket);
    }
    if (Answer.atEnd())
      return Change::Nothing;
    return Importer(MF, Answer, Known, Handed).run() ? Change::ControlFlow : Change::Code;
  }
};
} // namespace rllc
