// Sends a function's IR, and puts an opaque zero in the way of the operands that rllc names.
#pragma once

#include "wire.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/ModuleSlotTracker.h"

namespace rllc {

inline void hide(Use &Operand) {
  IRBuilder<> Builder(cast<Instruction>(Operand.getUser()));
  Type *Original = Operand->getType();
  Type *Element = Builder.getIntNTy(Original->getScalarSizeInBits());
  Value *Zero = Builder.CreateIntrinsic(Builder.getInt32Ty(), Intrinsic::amdgcn_readfirstlane, {Builder.getInt32(0)});
  Zero = Builder.CreateZExtOrTrunc(Zero, Element);
  if (auto *Vector = dyn_cast<VectorType>(Original))
    Zero = Builder.CreateVectorSplat(Vector->getElementCount(), Zero);
  Operand = Builder.CreateBitCast(Builder.CreateOr(Zero, Builder.CreateBitCast(Operand, Zero->getType())), Original);
}

inline bool hideOperands(Function &F, ModuleSlotTracker &Slots, int Socket) {
  std::vector<Instruction *> Sent;
  std::string Lines;
  raw_string_ostream Stream(Lines);
  // Only a terminator or a pad takes more than one line.
  for (Instruction &I : instructions(F))
    if (!I.getType()->isVoidTy() && !I.isTerminator() && !I.isEHPad()) {
      Sent.push_back(&I);
      I.print(Stream, Slots);
      Stream << '\n';
    }
  Writer Out;
  Out.begin(Message::Instructions);
  Out.text(F.getName());
  Out.text(Lines);
  Out.send(Socket);

  Reader Answer(Socket);
  bool IsChanged = !Answer.atEnd();
  while (!Answer.atEnd()) {
    uint32_t Line = Answer.word(), Position = Answer.word();
    if (Line >= Sent.size() || Position >= Sent[Line]->getNumOperands())
      fail("an operand is out of range");
    hide(Sent[Line]->getOperandUse(Position));
  }
  return IsChanged;
}
} // namespace rllc
