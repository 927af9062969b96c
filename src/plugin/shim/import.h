// Carries out the steps that changes.rs writes.
#pragma once

#include "export.h"

namespace rllc {

class Importer {
  MachineFunction &MF;
  MachineRegisterInfo &MRI;
  Reader &In;
  Names &Known;
  const Handles &Handed;
  DenseMap<uint32_t, MachineBasicBlock *> Blocks;
  bool ChangedEdges = false;

  template <typename T> T *handle(const std::vector<T *> &List, uint32_t Index) {
    if (Index >= List.size())
      fail("a step refers to nothing");
    return List[Index];
  }
  MachineInstr *inst() { return handle(Handed.Insts, In.word()); }
  MachineInstr *optionalInst() {
    uint32_t Index = In.word();
    return Index == Absent ? nullptr : handle(Handed.Insts, Index);
  }
  MachineBasicBlock *block() {
    MachineBasicBlock *MBB = Blocks.lookup(In.word());
    if (!MBB)
      fail("a step refers to no block");
    return MBB;
  }

  // Sets `Tie` to the definition that the operand is tied to, if it says so.
  MachineOperand operand(uint32_t &Tie) {
    uint32_t Bits = In.word();
    Kind Of = Kind(Bits >> KindShift);
    Tie = Absent;
    switch (Of) {
    case Kind::Virtual:
    case Kind::Physical: {
      Register Reg =
          Of == Kind::Virtual ? Register::index2VirtReg(In.word()) : Register(Known.read(In, Table::Register));
      if (Reg.isVirtual() && Reg.virtRegIndex() >= MRI.getNumVirtRegs())
        fail("a step refers to no register");
      unsigned Sub = Bits & HasSubReg ? Known.read(In, Table::SubReg) : 0;
      Tie = Bits & HasTie ? In.word() : Absent;
      bool IsDef = Bits & Def;
      return MachineOperand::CreateReg(Reg, IsDef, Bits & Implicit, !IsDef && Bits & Killed, IsDef && Bits & Dead,
                                       Bits & Undef, Bits & EarlyClobber, Sub, false, Bits & Internal,
                                       Bits & Renamable);
    }
    case Kind::Imm:
      return MachineOperand::CreateImm(In.wide());
    case Kind::Block:
      return MachineOperand::CreateMBB(block());
    case Kind::SubRegIndex:
      return MachineOperand::CreateImm(Known.read(In, Table::SubReg));
    case Kind::Opaque:
      return *handle(Handed.Operands, In.word());
    default:
      fail("an operand is of no known kind");
    }
  }

  void addOperands(MachineInstr &MI) {
    SmallVector<std::pair<unsigned, unsigned>> Ties;
    for (unsigned Index : seq(In.word())) {
      uint32_t Tie;
      MI.addOperand(MF, operand(Tie));
      if (Tie != Absent)
        Ties.emplace_back(Tie, Index);
    }
    const MCInstrDesc &Desc = MI.getDesc();
    unsigned Least = Desc.getNumOperands() + (Desc.isCall() ? 0 : Desc.implicit_uses().size());
    if (MI.getNumOperands() < Least && !Desc.isVariadic())
      fail("a new " + MF.getSubtarget().getInstrInfo()->getName(MI.getOpcode()) + " lacks operands");
    for (auto [Result, Use] : Ties) {
      if (Result >= MI.getNumOperands() || !MI.getOperand(Result).isReg() || !MI.getOperand(Result).isDef())
        fail("an operand is tied to no result");
      if (!MI.getOperand(Use).isTied())
        MI.tieOperands(Result, Use);
    }
  }

  void insert() {
    MachineBasicBlock *MBB = block();
    MachineInstr *Next = optionalInst(), *Located = optionalInst(), *Extras = optionalInst();
    const MCInstrDesc &Desc = MF.getSubtarget().getInstrInfo()->get(Known.read(In, Table::Opcode));
    MachineInstr *MI = MF.CreateMachineInstr(Desc, Located ? Located->getDebugLoc() : DebugLoc(), /*NoImplicit=*/true);
    MI->setFlags(Known.read(In, Table::Flags));
    addOperands(*MI);
    for (uint32_t Count = In.word(); Count; --Count)
      MI->addMemOperand(MF, handle(Handed.Accesses, In.word()));
    MBB->insert(Next ? Next->getIterator() : MBB->instr_end(), MI);
    if (Extras) {
      MI->cloneInstrSymbols(MF, *Extras);
      MI->setCFIType(MF, Extras->getCFIType());
      MI->setDebugInstrNum(Extras->peekDebugInstrNum());
    }
    if (MI->isPHI())
      MF.getProperties().resetNoPHIs();
  }

  void setRegister() {
    MachineInstr *MI = inst();
    MachineOperand &Old = MI->getOperand(In.word());
    uint32_t Tie;
    MachineOperand New = operand(Tie);
    Old.setReg(New.getReg());
    Old.setSubReg(New.getSubReg());
    Old.setIsUndef(New.isUndef());
    Old.isDef() ? Old.setIsDead(New.isDead()) : Old.setIsKill(New.isKill());
  }

  void setClass() {
    uint32_t Index = In.word();
    const TargetRegisterClass *Class = MRI.getTargetRegisterInfo()->getRegClass(Known.read(In, Table::Class));
    if (Index < MRI.getNumVirtRegs())
      return MRI.setRegClass(Register::index2VirtReg(Index), Class);
    MRI.createVirtualRegister(Class);
    MF.getProperties().resetNoVRegs();
  }

  void addBlock() {
    MachineBasicBlock *Previous = block(), *MBB = MF.CreateMachineBasicBlock();
    MF.insert(std::next(Previous->getIterator()), MBB);
    Blocks[In.word()] = MBB;
  }

  void move() {
    MachineBasicBlock *MBB = block();
    MachineInstr *MI = inst();
    MBB->splice(MBB->end(), MI->getParent(), MI->getIterator());
  }

  void erase() {
    MachineInstr *MI = inst();
    if (MI->shouldUpdateAdditionalCallInfo())
      MF.eraseAdditionalCallInfo(MI);
    MI->eraseFromBundle();
  }

  void setSuccessors() {
    MachineBasicBlock *MBB = block();
    while (!MBB->succ_empty())
      MBB->removeSuccessor(MBB->succ_begin());
    for (uint32_t Count = In.word(); Count; --Count) {
      MachineBasicBlock *Successor = block();
      MBB->addSuccessor(Successor, BranchProbability::getRaw(In.word()));
    }
    ChangedEdges = true;
  }

  void setLiveIns() {
    MachineBasicBlock *MBB = block();
    MBB->clearLiveIns();
    for (uint32_t Count = In.word(); Count; --Count)
      MBB->addLiveIn(Known.read(In, Table::Register));
  }

  // LLVM can only add to this list.
  void setArguments() {
    for (const auto &LiveIn : MRI.liveins())
      const_cast<MCRegister &>(LiveIn.first) = Known.read(In, Table::Register);
  }

  void step() {
    switch (Step(In.word())) {
    case Step::SetClass:      return setClass();
    case Step::AddBlock:      return addBlock();
    case Step::Move:          return move();
    case Step::Insert:        return insert();
    case Step::SetRegister:   return setRegister();
    case Step::Erase:         return erase();
    case Step::SetSuccessors: return setSuccessors();
    case Step::SetLiveIns:    return setLiveIns();
    case Step::SetArguments:  return setArguments();
    default:                  fail("a step is of no known kind");
    }
  }

public:
  Importer(MachineFunction &MF, Reader &In, Names &Known, const Handles &Handed)
      : MF(MF), MRI(MF.getRegInfo()), In(In), Known(Known), Handed(Handed) {}

  // Says whether the control flow has changed.
  bool run() && {
    for (MachineBasicBlock &MBB : MF)
      Blocks[MBB.getNumber()] = &MBB;
    while (!In.atEnd())
      step();
    return ChangedEdges;
  }
};
} // namespace rllc
