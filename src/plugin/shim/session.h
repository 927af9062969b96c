// One pipeline's talk with rllc: a function goes out, and its changes come back.
#pragma once

#include "hide.h"
#include "import.h"
#include "outline.h"
#include "peer.h"

#include "llvm/Target/TargetMachine.h"

namespace rllc {

enum class Change { Nothing, Code, ControlFlow };

class Session {
  Peer Rllc;
  bool IsRefused = false;
  Writer Out;
  Names Known;
  std::optional<Outliner> Module;
  // In the order of their first visit, which is that of a MIR file.
  DenseMap<const Function *, uint32_t> Positions;
  const Function *Outlined = nullptr;

public:
  Session(int Socket, const TargetMachine &TM) : Rllc(Socket) {
    Out.begin(Message::Greeting);
    Out.text(RLLC_SHIM_DIGEST);
    Out.word(LLVM_VERSION_MAJOR);
    Out.word(uint32_t(TM.getOptLevel()));
    Out.text(TM.getTargetCPU());
    Out.text(TM.getTargetFeatureString());
    Out.send(Rllc.Socket);
  }

  bool respell(llvm::Module &M) {
    ModuleSlotTracker Slots(&M, /*ShouldInitializeAllMetadata=*/false);
    bool IsChanged = false;
    for (Function &F : M)
      IsChanged |= !F.isDeclaration() && hideOperands(F, Slots, Rllc.Socket);
    return IsChanged;
  }

  Change visit(MachineFunction &MF, Point At) {
    if (IsRefused)
      return Change::Nothing;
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
    Out.send(Rllc.Socket);

    Reader Answer(Rllc.Socket);
    if (Answer.accept(Step::SendBody)) {
      Out.begin(Message::Body);
      Out.text(Module->body(F));
      Out.send(Rllc.Socket);
      Answer = Reader(Rllc.Socket);
    }
    IsRefused = Answer.accept(Step::Refuse);
    if (IsRefused)
      F.getContext().emitError("rllc: " + Answer.text());
    if (Answer.atEnd())
      return Change::Nothing;
    return Importer(MF, Answer, Known, Handed).run() ? Change::ControlFlow : Change::Code;
  }
};
} // namespace rllc
