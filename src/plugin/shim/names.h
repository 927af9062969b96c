// Opcodes, registers, classes and subregister indices, between LLVM's numbers and their names in MIR.
#pragma once

#include "wire.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

namespace rllc {

constexpr std::pair<MachineInstr::MIFlag, const char *> FlagWords[] = {
    {MachineInstr::FrameSetup, "frame-setup"}, {MachineInstr::FrameDestroy, "frame-destroy"},
    {MachineInstr::FmNoNans, "nnan"},          {MachineInstr::FmNoInfs, "ninf"},
    {MachineInstr::FmNsz, "nsz"},              {MachineInstr::FmArcp, "arcp"},
    {MachineInstr::FmContract, "contract"},    {MachineInstr::FmAfn, "afn"},
    {MachineInstr::FmReassoc, "reassoc"},      {MachineInstr::NoUWrap, "nuw"},
    {MachineInstr::NoSWrap, "nsw"},            {MachineInstr::IsExact, "exact"},
    {MachineInstr::NoFPExcept, "nofpexcept"},  {MachineInstr::NoMerge, "nomerge"},
    {MachineInstr::Unpredictable, "unpredictable"}, {MachineInstr::NoConvergent, "noconvergent"},
    {MachineInstr::NonNeg, "nneg"},            {MachineInstr::Disjoint, "disjoint"},
    {MachineInstr::NoUSWrap, "nusw"},          {MachineInstr::SameSign, "samesign"},
#if LLVM_VERSION_MAJOR >= 22
    {MachineInstr::InBounds, "inbounds"},
#endif
};

enum class Table { Opcode, Register, Class, SubReg, Access, Flags };

// All amdgcn processors share their tables, so a name is spelled once for the whole module.
class Names {
  static constexpr size_t TableCount = size_t(Table::Flags) + 1;
  DenseMap<uint64_t, uint32_t> Sent[TableCount];
  StringMap<unsigned> Numbers[TableCount];
  uint32_t SentCount = 0;
  const TargetInstrInfo *TII = nullptr;
  const TargetRegisterInfo *TRI = nullptr;

  std::string spell(Table In, unsigned Number) const {
    switch (In) {
    case Table::Opcode:
      return TII->getName(Number).str();
    case Table::Register:
      return Number ? StringRef(TRI->getName(Number)).lower() : "noreg";
    case Table::Class:
      return StringRef(TRI->getRegClassName(TRI->getRegClass(Number))).lower();
    case Table::SubReg:
      return TRI->getSubRegIndexName(Number);
    default:
      break;
    }
    std::string Words;
    for (auto [Flag, Word] : FlagWords)
      if (Number & Flag)
        Words += (Words.empty() ? "" : " ") + std::string(Word);
    return Words;
  }

  // TableGen orders opcodes as: generic ones, then pseudo-instructions by name, then the others by name.
  unsigned findOpcode(StringRef Name) const {
    auto Own = seq<unsigned>(TargetOpcode::GENERIC_OP_END + 1, TII->getNumOpcodes());
    for (bool IsReal : {false, true}) {
      auto Found = partition_point(Own, [&](unsigned Opcode) {
        return std::pair(!TII->get(Opcode).isPseudo(), TII->getName(Opcode)) < std::pair(IsReal, Name);
      });
      if (Found != Own.end() && TII->getName(*Found) == Name)
        return *Found;
    }
    return scan(Table::Opcode, 0, *Own.begin(), Name);
  }

  unsigned scan(Table In, unsigned First, unsigned End, StringRef Name) const {
    for (unsigned Number : seq(First, End))
      if (spell(In, Number) == Name)
        return Number;
    fail("LLVM does not know the name '" + Name + "'");
  }

  unsigned find(Table In, StringRef Name) const {
    switch (In) {
    case Table::Opcode:
      return findOpcode(Name);
    case Table::Register:
      return scan(In, 0, TRI->getNumRegs(), Name);
    case Table::Class:
      return scan(In, 0, TRI->getNumRegClasses(), Name);
    case Table::SubReg:
      return scan(In, 1, TRI->getNumSubRegIndices(), Name);
    default:
      break;
    }
    unsigned Flags = 0;
    for (auto [Flag, Word] : FlagWords)
      Flags |= is_contained(split(Name, ' '), Word) ? Flag : 0;
    return Flags;
  }

public:
  void enter(const MachineFunction &MF) {
    TII = MF.getSubtarget().getInstrInfo();
    TRI = MF.getSubtarget().getRegisterInfo();
  }

  void write(Writer &Out, Table In, unsigned Number) {
    write(Out, In, Number, [&] { return Numbers[size_t(In)].try_emplace(spell(In, Number), Number).first->getKey(); });
  }

  // For a text that is a function of the key.
  template <typename Speller> void write(Writer &Out, Table In, uint64_t Key, Speller Spell) {
    auto [Entry, IsNew] = Sent[size_t(In)].try_emplace(Key, SentCount);
    if (!IsNew)
      return Out.word(Entry->second);
    Out.word(SentCount++ | NewName);
    Out.text(Spell());
  }

  unsigned read(Reader &Input, Table In) {
    StringRef Name = Input.text();
    auto [Entry, IsNew] = Numbers[size_t(In)].try_emplace(Name);
    return IsNew ? Entry->second = find(In, Name) : Entry->second;
  }
};
} // namespace rllc
