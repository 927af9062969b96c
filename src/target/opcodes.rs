//! What kind of instruction an opcode is, and builders for the few that every pass needs.

use super::registers::is_exec;
use crate::mir::{Inst, Operand, Reg, RegFlags, RegOperand, SubReg};

/// The opcode without the suffix that names its encoding.
pub fn stem(inst: &Inst) -> &'static str {
    let name = inst.name();
    ["_e32", "_e64", "_sdwa"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name)
}

/// The source of an instruction that only moves a value, be it a register, an immediate or a symbol.
pub fn moved_value(inst: &Inst) -> Option<&Operand> {
    let is_move = matches!(
        inst.name(),
        "COPY"
            | "S_MOV_B32"
            | "S_MOV_B64"
            | "S_MOV_B64_IMM_PSEUDO"
            | "V_MOV_B32_e32"
            | "V_MOV_B32_e64"
            | "V_MOV_B64_PSEUDO"
            | "V_MOV_B64_e32"
            | "V_ACCVGPR_WRITE_B32_e64"
            | "V_ACCVGPR_READ_B32_e64"
            | "V_ACCVGPR_MOV_B32"
            | "AV_MOV_B32_IMM_PSEUDO"
            | "AV_MOV_B64_IMM_PSEUDO"
    );
    match inst.arguments() {
        [source] if is_move && has_only_usual_implicits(inst) => Some(source),
        _ => None,
    }
}

/// Whether this is the read of EXEC or MODE that comes with most vector opcodes.
pub fn is_usual_implicit(operand: RegOperand) -> bool {
    !operand.is_def() && operand.physical().is_some_and(|reg| is_exec(reg) || reg.name() == "mode")
}

pub fn has_only_usual_implicits(inst: &Inst) -> bool {
    inst.implicit_operands().iter().filter_map(Operand::reg).all(is_usual_implicit)
}

pub fn is_terminator(inst: &Inst) -> bool {
    const PREFIXES: [&str; 9] = [
        "S_BRANCH",
        "S_CBRANCH",
        "S_ENDPGM",
        "S_SETPC",
        "SI_RETURN",
        "SI_TCRETURN",
        "SI_CS_CHAIN_TC",
        "SI_WHOLE_WAVE_FUNC_RETURN",
        "SI_BR_UNDEF",
    ];
    let name = inst.name();
    is_divergent_branch(inst)
        || name.ends_with("_term")
        || name.ends_with("_TERMINATOR")
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether some lanes may take the branch while others do not.
pub fn is_divergent_branch(inst: &Inst) -> bool {
    matches!(
        inst.name(),
        "SI_IF" | "SI_ELSE" | "SI_LOOP" | "SI_WATERFALL_LOOP" | "S_CBRANCH_EXECNZ" | "S_CBRANCH_EXECZ"
    )
}

/// Whether control never reaches what follows the instruction in the layout.
pub fn is_barrier(inst: &Inst) -> bool {
    is_terminator(inst)
        && !is_divergent_branch(inst)
        && !inst.name().starts_with("S_CBRANCH")
        && inst.result_count() == 0
}

pub fn is_call(inst: &Inst) -> bool {
    ["SI_CALL", "SI_TCRETURN", "SI_CS_CHAIN_TC", "G_SI_CALL"].iter().any(|prefix| inst.name().starts_with(prefix))
}

/// Whether this is a multiply-add of mixed precision.
pub fn is_mix(inst: &Inst) -> bool {
    inst.name().starts_with("V_FMA_MIX") || inst.name().starts_with("V_MAD_MIX")
}

/// Whether the instruction changes EXEC other than as the structured control flow does, which is well nested.
pub fn sets_exec(inst: &Inst) -> bool {
    let is_structured = matches!(inst.name(), "SI_IF" | "SI_ELSE" | "SI_LOOP" | "SI_END_CF");
    !is_structured && inst.writes().any(|operand| operand.physical().is_some_and(is_exec))
}

pub fn may_set_mode(inst: &Inst) -> bool {
    is_call(inst)
        || inst.is_inline_asm()
        || inst.writes().any(|it| it.physical().is_some_and(|reg| reg.name() == "mode"))
}

/// Whether each lane's result follows from that lane's operands alone, with no other effect.
pub fn is_lanewise(inst: &Inst) -> bool {
    const FAMILIES: &str = "ADD ADD3 ADDC ALIGNBIT ALIGNBYTE AND ASHR ASHRREV BCNT BFE BFI BFM BFREV BITOP3 CEIL CMP \
        CNDMASK COS CUBEID CUBEMA CUBESC CUBETC CVT DIV DOT2 DOT2C DOT4 DOT4C DOT8 DOT8C EXP FFBH FFBL FLOOR FMA FMAAK FMAC \
        FMAMK FRACT FREXP LDEXP LERP LOG LSHL LSHLREV LSHR LSHRREV MAC MAD MADAK MADMK MAX MAX3 MAXIMUM MAXIMUM3 MAXMIN \
        MED3 MIN MIN3 MINIMUM MINIMUM3 MINMAX MSAD MUL NOT OR OR3 PACK PERM PK RCP RNDNE RSQ SAD SAT SIN SQRT SUB SUBB \
        SUBBREV SUBREV TRIG TRUNC XAD XNOR XOR XOR3";
    static KNOWN: std::sync::LazyLock<std::collections::HashSet<&str>> =
        std::sync::LazyLock::new(|| FAMILIES.split_whitespace().collect());
    let family = inst.name().strip_prefix("V_").and_then(|rest| rest.split('_').next());
    family.is_some_and(|family| KNOWN.contains(family)) && !inst.name().contains("_dpp")
}

/// Whether the instruction may go once nothing reads its results.
pub fn is_removable(inst: &Inst) -> bool {
    let may_trap = inst.reads().any(|operand| operand.physical().is_some_and(|reg| reg.name() == "mode"))
        && !inst.has_flag("nofpexcept");
    let is_pure = moved_value(inst).is_some()
        || matches!(inst.name(), "REG_SEQUENCE" | "IMPLICIT_DEF" | "INSERT_SUBREG")
        || is_lanewise(inst) && !may_trap;
    // A copy from a physical register may be the one that the function's list of live-ins names.
    let reads_physical = inst.arguments().iter().filter_map(Operand::reg).any(|operand| operand.vreg().is_none());
    is_pure && !reads_physical && inst.writes().all(|operand| operand.whole_vreg().is_some())
}

/// Whether the load gives all lanes the same value if they pass the same address.
pub fn is_shared_load(inst: &Inst) -> bool {
    const PRIVATE: u32 = 5;
    const FLAT: u32 = 0;
    let name = inst.name();
    let is_load = ["DS_READ", "GLOBAL_LOAD_", "FLAT_LOAD_", "BUFFER_LOAD_", "TBUFFER_LOAD_"]
        .iter()
        .any(|prefix| name.starts_with(prefix));
    let may_be_private = inst.memory.is_empty() || inst.memory.iter().any(|access| access.address_space() == PRIVATE);
    let may_be_flat = name.starts_with("FLAT") && inst.memory.iter().any(|access| access.address_space() == FLAT);
    is_load && !name.contains("ADDTID") && !name.contains("_TR") && !may_be_private && !may_be_flat
}

/// A vector instruction with one result.
pub fn vector(result: impl Into<Reg>, opcode: &str, arguments: impl IntoIterator<Item = Operand>) -> Inst {
    Inst::defining(result, opcode).with_all(arguments).with(RegOperand::implicit("exec"))
}

pub fn vector_move(result: impl Into<Reg>, source: impl Into<Operand>) -> Inst {
    vector(result, "V_MOV_B32_e32", [source.into()])
}

pub fn scalar_move(result: impl Into<Reg>, source: impl Into<Operand>) -> Inst {
    Inst::defining(result, "S_MOV_B32").with(source)
}

pub fn read_first_lane(result: impl Into<Reg>, source: impl Into<Operand>) -> Inst {
    vector(result, "V_READFIRSTLANE_B32", [source.into()])
}

/// An implicit definition that nothing reads.
pub fn clobber(name: &str) -> RegOperand {
    RegOperand::implicit(name).with(RegFlags::DEF | RegFlags::DEAD)
}

/// Puts 32-bit values together as a tuple, or copies a single one.
pub fn tuple(result: impl Into<Reg>, words: &[RegOperand]) -> Inst {
    match words {
        [word] => Inst::copy(result, *word),
        _ => Inst::defining(result, "REG_SEQUENCE").with_all(
            (0..).zip(words).flat_map(|(at, &word)| [Operand::from(word), SubReg::of_words(at..at + 1).into()]),
        ),
    }
}
