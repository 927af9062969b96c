// Writes a machine function for decode.rs to read.
#pragma once

#include "names.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/ModuleSlotTracker.h"

namespace rllc {

// What rllc refers to by its position in the message.
struct Handles {
  std::vector<MachineInstr *> Insts;
  std::vector<const MachineOperand *> Operands;
  std::vector<MachineMemOperand *> Accesses;
};

class Exporter {
  MachineFunction &MF;
  const TargetRegisterInfo &TRI;
  Writer &Out;
  Names &Known;
  ModuleSlotTracker &Slots;
  Handles Handed;

  void kind(Kind Of, uint32_t Bits = 0) { Out.word(uint32_t(Of) << KindShift | Bits); }

  void reg(const MachineInstr &MI, const MachineOperand &MO) {
    Register Reg = MO.getReg();
    bool ShowsTie = MO.isTied() && MO.isUse() && MI.hasComplexRegisterTies();
    kind(Reg.isVirtual() ? Kind::Virtual : Kind::Physical,
         MO.isDef() * Def | MO.isImplicit() * Implicit | MO.isInternalRead() * Internal | MO.isDead() * Dead |
             MO.isKill() * Killed | MO.isUndef() * Undef | MO.isEarlyClobber() * EarlyClobber |
             (Reg.isPhysical() && MO.isRenamable()) * Renamable | bool(MO.getSubReg()) * HasSubReg | ShowsTie * HasTie);
    if (Reg.isVirtual())
      Out.word(Reg.virtRegIndex());
    else
      Known.write(Out, Table::Register, Reg);
    if (MO.getSubReg())
      Known.write(Out, Table::SubReg, MO.getSubReg());
    if (ShowsTie)
      Out.word(MI.findTiedOperandIdx(MO.getOperandNo()));
  }

  void imm(const MachineInstr &MI, const MachineOperand &MO) {
    unsigned Index = &MO - MI.operands_begin();
    if (MI.isOperandSubregIdx(Index) && MO.getImm()) {
      kind(Kind::SubRegIndex);
      return Known.write(Out, Table::SubReg, MO.getImm());
    }
    std::string Comment;
    if (MI.isInlineAsm())
      Comment = MF.getSubtarget().getInstrInfo()->createMIROperandComment(MI, MO, Index, &TRI);
    kind(Comment.empty() ? Kind::Imm : Kind::Explained);
    Out.wide(MO.getImm());
    if (!Comment.empty())
      Out.text(Comment);
  }

  // Empty for the operands that no pass reads. Equal texts mean equal operands.
  std::string spell(const MachineOperand &MO) {
    std::string Text;
    raw_string_ostream Stream(Text);
    if (MO.isGlobal() || MO.isSymbol() || MO.isFI())
      MO.print(Stream, Slots, LLT(), std::nullopt, true, false, false, 0, &TRI);
    else if (MO.isRegMask())
      for (auto [Mask, Name] : zip(TRI.getRegMasks(), TRI.getRegMaskNames()))
        if (Mask == MO.getRegMask())
          return StringRef(Name).lower();
    return Text;
  }

  void operand(const MachineInstr &MI, const MachineOperand &MO) {
    if (MO.isReg())
      return reg(MI, MO);
    if (MO.isImm())
      return imm(MI, MO);
    if (MO.isMBB()) {
      kind(Kind::Block);
      return Out.word(MO.getMBB()->getNumber());
    }
    Handed.Operands.push_back(&MO);
    std::string Text = spell(MO);
    kind(Text.empty() ? Kind::Opaque : Kind::Spelled);
    if (!Text.empty())
      Out.text(Text);
  }

  // MIR's words up to the place that is accessed, as in `volatile load acquire (s32) from`.
  void access(MachineMemOperand &Access) {
    using MMO = MachineMemOperand;
    Handed.Accesses.push_back(&Access);
    AtomicOrdering Order = Access.getMergedOrdering();
    bool HasPlace = Access.getOpaqueValue() || Access.getOffset();
    uint64_t Bits = Access.getSizeInBits().hasValue() ? Access.getSizeInBits().getValue().getKnownMinValue() : 0;
    Known.write(Out, Table::Access, Bits << 20 | HasPlace << 19 | unsigned(Order) << 16 | Access.getFlags(), [&] {
      std::string Words;
      for (auto [Flag, Word] : {std::pair(MMO::MOVolatile, "volatile "), {MMO::MONonTemporal, "non-temporal "},
                                {MMO::MODereferenceable, "dereferenceable "}, {MMO::MOInvariant, "invariant "},
                                {MMO::MOLoad, "load "}, {MMO::MOStore, "store "}})
        Words += Access.getFlags() & Flag ? Word : "";
      if (Order != AtomicOrdering::NotAtomic)
        Words += toIRString(Order) + std::string(" ");
      Words += Bits ? "(s" + std::to_string(Bits) + ")" : "unknown-size";
      return Words + (!HasPlace ? "" : !Access.isStore() ? " from" : Access.isLoad() ? " on" : " into");
    });
    Out.word(Access.getAddrSpace());
  }

  void inst(MachineInstr &MI) {
    Handed.Insts.push_back(&MI);
    Known.write(Out, Table::Opcode, MI.getOpcode());
    Known.write(Out, Table::Flags, MI.getFlags() & ~(MachineInstr::BundledPred | MachineInstr::BundledSucc));
    bool Extras = MI.getPreInstrSymbol() || MI.getPostInstrSymbol() || MI.getHeapAllocMarker() || MI.getPCSections() ||
                  MI.getMMRAMetadata() || MI.getCFIType() || MI.peekDebugInstrNum();
    Out.word((MI.isInsideBundle() ? InBundle : MI.isBundled() * BundleHead) | bool(MI.getDebugLoc()) * HasLocation |
             Extras * HasExtras);
    Out.word(MI.getNumOperands());
    for (const MachineOperand &MO : MI.operands())
      operand(MI, MO);
    Out.word(MI.getNumMemOperands());
    for (MachineMemOperand *Access : MI.memoperands())
      access(*Access);
  }

  void block(MachineBasicBlock &MBB) {
    Out.word(MBB.getNumber());
    Out.word(MBB.succ_size());
    for (auto Edge = MBB.succ_begin(); Edge != MBB.succ_end(); ++Edge) {
      Out.word((*Edge)->getNumber());
      Out.word(MBB.getSuccProbability(Edge).getNumerator());
    }
    Out.word(range_size(MBB.liveins_dbg()));
    for (const auto &LiveIn : MBB.liveins_dbg())
      Known.write(Out, Table::Register, LiveIn.PhysReg);
    for (MachineInstr &MI : MBB.instrs())
      inst(MI);
    Out.word(Absent);
  }

public:
  Exporter(MachineFunction &MF, Writer &Out, Names &Known, ModuleSlotTracker &Slots)
      : MF(MF), TRI(*MF.getSubtarget().getRegisterInfo()), Out(Out), Known(Known), Slots(Slots) {}

  Handles run() && {
    const MachineRegisterInfo &MRI = MF.getRegInfo();
    Out.word(MF.getProperties().hasSelected());
    Out.word(MRI.isSSA());
    Out.word(MRI.liveins().size());
    for (auto [Argument, Copy] : MRI.liveins())
      Known.write(Out, Table::Register, Argument);
    Out.word(MRI.getNumVirtRegs());
    for (unsigned Index : seq(MRI.getNumVirtRegs()))
      if (const TargetRegisterClass *Class = MRI.getRegClassOrNull(Register::index2VirtReg(Index)))
        Known.write(Out, Table::Class, Class->getID());
      else
        Out.word(Absent);
    Out.word(MF.size());
    for (MachineBasicBlock &MBB : MF)
      block(MBB);
    return std::move(Handed);
  }
};
} // namespace rllc
