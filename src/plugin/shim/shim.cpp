// The library that llc, clang or lld loads. It stops at rllc's points in the pipeline, and knows nothing of the passes.
#include "session.h"

#include "llvm-c/Core.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachinePostDominators.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/PassInfo.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

namespace rllc {

cl::opt<int> SocketFlag("rllc-socket", cl::Hidden, cl::init(-1), cl::desc("The descriptor on which rllc listens"));

class Visit : public MachineFunctionPass {
  Session &Talk;
  Point At;

  // These outlive the passes that keep the control flow, and so have users further on.
  void refreshAnalyses(MachineFunction &MF) {
    if (auto *Dominators = getAnalysisIfAvailable<MachineDominatorTreeWrapperPass>())
      Dominators->getDomTree().recalculate(MF);
    if (auto *PostDominators = getAnalysisIfAvailable<MachinePostDominatorTreeWrapperPass>())
      PostDominators->getPostDomTree().recalculate(MF);
    if (auto *Loops = getAnalysisIfAvailable<MachineLoopInfoWrapperPass>()) {
      MachineDominatorTree Dominators(MF);
      Loops->getLI().calculate(Dominators);
    }
  }

public:
  static inline char ID = 0;

  Visit(Session &Talk, Point At) : MachineFunctionPass(ID), Talk(Talk), At(At) {}

  StringRef getPassName() const override { return "rllc"; }

  // An analysis that is computed again may differ from the one that llc would have kept, and the code with it.
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }

  bool runOnMachineFunction(MachineFunction &MF) override {
    Change Made = Talk.visit(MF, At);
    if (Made == Change::ControlFlow)
      refreshAnalyses(MF);
    return Made != Change::Nothing;
  }
};

// Where rllc has started the compiler, it has done this to the input.
class Respell : public ModulePass {
  Session &Talk;

public:
  static inline char ID = 0;

  explicit Respell(Session &Talk) : ModulePass(ID), Talk(Talk) {}

  StringRef getPassName() const override { return "rllc"; }

  bool runOnModule(Module &M) override { return Talk.respell(M); }
};

// Stands between the pass configuration and the pass manager, and so sees just the passes that will run.
// `insertPass` cannot put a pass before another, nor at the point where -start-before starts.
// It is a pass so that the manager owns it.
class Interposer : public ImmutablePass, public legacy::PassManagerBase {
  legacy::PassManagerBase &Manager;
  Session Talk;
  bool IsOptimizing;
  bool HasStockSdwa = false;
  bool IsDone = false;

  void visit(Point At) { Manager.add(new Visit(Talk, At)); }

public:
  static inline char ID = 0;

  Interposer(legacy::PassManagerBase &Manager, const TargetMachine &TM)
      : ImmutablePass(ID), Manager(Manager), Talk(SocketFlag, TM),
        IsOptimizing(TM.getOptLevel() != CodeGenOptLevel::None) {}

  StringRef getPassName() const override { return "rllc"; }

  void add(Pass *Next) override {
    const PassInfo *Info = lookupPassInfo(Next->getPassID());
    StringRef Name = Info && !IsDone ? Info->getPassArgument() : "";
    if (Name == "pre-isel-intrinsic-lowering" && SocketFlag < 0)
      Manager.add(new Respell(Talk));
    if (Name == "finalize-isel")
      visit(Point::Selected);
    if (Name == "si-peephole-sdwa")
      visit(Point::BeforeStockSdwa), HasStockSdwa = true;
    if (Name == "si-shrink-instructions")
      visit(HasStockSdwa ? Point::AfterStockSdwa : Point::WithoutStockSdwa);
    Manager.add(Next);
    if (Name == "finalize-isel" && !IsOptimizing)
      visit(Point::WithoutStockSdwa);
    // The second `si-shrink-instructions` follows `postrapseudos`. It is no point, even if it is the first to run.
    IsDone |= Name == "si-shrink-instructions" || Name == "postrapseudos";
  }
};

// An explicit instantiation may name a private member.
legacy::PassManagerBase *&managerOf(TargetPassConfig &Config);
template <legacy::PassManagerBase *TargetPassConfig::*Member> struct ManagerAccess {
  friend legacy::PassManagerBase *&managerOf(TargetPassConfig &Config) { return Config.*Member; }
};
template struct ManagerAccess<&TargetPassConfig::PM>;

void join(TargetMachine &TM, legacy::PassManagerBase &Manager, TargetPassConfig *Config) {
  unsigned Major, Minor;
  LLVMGetVersion(&Major, &Minor, nullptr);
  if (Major != LLVM_VERSION_MAJOR || Minor != LLVM_VERSION_MINOR)
    fail("it was built for LLVM " LLVM_VERSION_STRING);
  if (!TM.getTargetTriple().isAMDGCN())
    return;
  auto *Between = new Interposer(Manager, TM);
  Manager.add(Between);
  managerOf(*Config) = Between;
}

RegisterTargetPassConfigCallback Registration(join);
} // namespace rllc
