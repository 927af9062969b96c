// As much of a module's IR as the passes read, in LLVM's own printing.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/FormattedStream.h"

namespace rllc {
using namespace llvm;

class Outliner {
  const Module &Source;
  // Settled before any function is edited, so that a caller and its callee are told the same.
  DenseSet<const Function *> AddressTaken;

  void addSignature(Module &Outline, const Function &F) {
    LLVMContext &Context = F.getContext();
    Function *Copy = Function::Create(F.getFunctionType(), F.getLinkage(), F.getAddressSpace(), nameOf(F), &Outline);
    Copy->setCallingConv(F.getCallingConv());
    Copy->setAttributes(F.getAttributes());
    if (F.hasPrologueData())
      Copy->setPrologueData(ConstantInt::getTrue(Context));
    if (AddressTaken.contains(&F))
      new GlobalVariable(Outline, Copy->getType(), true, GlobalValue::PrivateLinkage, Copy);
    if (F.isDeclaration())
      return;
    for (auto [Parameter, Original] : zip(Copy->args(), F.args()))
      Parameter.setName(Original.getName());
    new UnreachableInst(Context, BasicBlock::Create(Context, "", Copy));
  }

public:
  ModuleSlotTracker Slots;

  explicit Outliner(const Module &Source) : Source(Source), Slots(&Source, /*ShouldInitializeAllMetadata=*/false) {
    for (const Function &F : Source)
      if (F.hasAddressTaken())
        AddressTaken.insert(&F);
  }

  // A function that has no name goes by its number.
  std::string nameOf(const Function &F) {
    if (F.hasName())
      return F.getName().str();
    std::string Operand;
    raw_string_ostream Stream(Operand);
    F.printAsOperand(Stream, false, Slots);
    return Operand.substr(1);
  }

  // A module with the function and those that its machine code names, all without their bodies.
  std::string outline(const MachineFunction &MF) {
    SetVector<const Function *> Functions;
    Functions.insert(&MF.getFunction());
    for (const MachineBasicBlock &MBB : MF)
      for (const MachineInstr &MI : MBB.instrs())
        for (const MachineOperand &MO : MI.operands())
          if (MO.isGlobal() && isa<Function>(MO.getGlobal()))
            Functions.insert(cast<Function>(MO.getGlobal()));

    Module Outline("outline", Source.getContext());
    Outline.setTargetTriple(Source.getTargetTriple());
    SmallVector<Module::ModuleFlagEntry> Flags;
    Source.getModuleFlagsMetadata(Flags);
    for (const Module::ModuleFlagEntry &Flag : Flags)
      if (mdconst::dyn_extract_or_null<ConstantInt>(Flag.Val))
        Outline.addModuleFlag(Flag.Behavior, Flag.Key->getString(), Flag.Val);
    for (const Function *F : Functions)
      addSignature(Outline, *F);
    std::string Text;
    raw_string_ostream(Text) << Outline;
    return Text;
  }

  static std::string body(const Function &F) {
    // A function is printed without the groups that hold the attributes of its calls.
    struct CallAttributes : AssemblyAnnotationWriter {
      void printInfoComment(const Value &Printed, formatted_raw_ostream &Line) override {
        if (const auto *Call = dyn_cast<CallBase>(&Printed))
          Line << " ; attributes { " << Call->getAttributes().getFnAttrs().getAsString() << " }";
      }
    } Comments;
    std::string Text;
    raw_string_ostream Stream(Text);
    F.print(Stream, &Comments);
    return StringRef(Text).split("{\n").second.rsplit("\n}").first.str();
  }
};
} // namespace rllc
