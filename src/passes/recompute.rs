//! Computes cheap values again near their uses, where keeping them would take more VGPRs than there are.
//!
//! Before: `%1 = V_XOR %0, 16; %2 = V_XOR %0, 32; loop { DS_READ %1; DS_READ %2 }`
//! After:  `loop { %3 = V_XOR %0, 16; DS_READ %3; %4 = V_XOR %0, 32; DS_READ %4 }`
//! Legal because in SSA form the operands still have their values, in every lane that is active at the use.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Context, Outcome, schedule};
use crate::analysis::{Edit, Held, Liveness};
use crate::mir::{BlockId, Inst, InstId, Operand, Place, RegOperand, VReg};
use crate::target::registers::{RegFile, Shape};
use crate::target::timing::Timing;
use crate::target::{effects, opcodes};

/// The most vector instructions that one value is worth.
const LONGEST_RECIPE: usize = 3;
/// How many of the fullest blocks are relieved. Each takes a new analysis.
const ROUNDS: usize = 3;

/// How to compute a value again.
#[derive(Default)]
struct Recipe {
    /// In running order; the last gives the value.
    steps: Vec<InstId>,
    /// The vector registers that it starts from.
    sources: BTreeSet<VReg>,
}

pub fn screen(cx: &Context) -> bool {
    cx.is_kernel() && fullest(cx, &[]).is_some()
}

/// Adds nothing to any loop.
pub fn run(cx: &mut Context) -> Outcome {
    relieve(cx, false)
}

pub mod in_loops {
    pub use super::screen;

    pub fn run(cx: &mut super::Context) -> super::Outcome {
        super::relieve(cx, true)
    }
}

fn relieve(cx: &mut Context, may_slow_loops: bool) -> Outcome {
    cx.rewrite_each(drop_zero_addend);
    let mut relieved = Vec::new();
    while relieved.len() < ROUNDS
        && let Some((block, excess, live)) = fullest(cx, &relieved)
    {
        relieved.push(block);
        for reg in choose(cx, block, excess, &live, may_slow_loops) {
            if let Some(edit) = recipe(cx, reg, &live).and_then(|recipe| recompute(cx, reg, &recipe)) {
                cx.apply(edit);
            }
        }
    }
    Ok(())
}

/// llc adds the address of an LDS variable even where it turns out to be 0, and keeps both values.
fn drop_zero_addend(cx: &Context, id: InstId) -> Option<Edit> {
    let ([Operand::Imm(0), value, Operand::Imm(0)] | [value, Operand::Imm(0), Operand::Imm(0)]) = cx[id].arguments()
    else {
        return None;
    };
    let (sum, value) = (cx[id].result()?, value.reg().filter(|_| cx.is_vgpr(value))?.whole_vreg()?);
    if cx[id].name() != "V_ADD_U32_e64" || cx.class(sum) != cx.class(value) {
        return None;
    }
    let mut edit = Edit::new(cx, "dropped an addition of zero");
    cx.users(sum).into_iter().for_each(|user| edit.replace(user, cx[user].reading_instead(sum, value)));
    Some(edit.replacing(id, Inst::copy(sum, value)))
}

/// The block that lacks the most VGPRs even in its leanest order, how many, and the single VGPRs that are live in all of it.
fn fullest(cx: &Context, done: &[BlockId]) -> Option<(BlockId, i32, BTreeSet<VReg>)> {
    let (room, liveness) = (schedule::room(cx)?, Liveness::new(cx));
    let blocks = cx.blocks().iter().map(|block| block.id).filter(|block| !done.contains(block));
    let excesses = blocks.map(|block| (schedule::least_demand(cx, &liveness, block, room).vgprs - room.vgprs, block));
    let (excess, block) = excesses.max().filter(|&(excess, _)| excess > 0)?;
    let after: HashSet<Held> = liveness.after(block);
    let throughout = liveness.through(cx, block).0.into_iter().filter(|word| !word.is_agpr && after.contains(word));
    Some((block, excess, throughout.map(|word| word.reg).collect()))
}

/// The cheapest values that together free `excess` registers, or as many as can be freed.
fn choose(cx: &Context, block: BlockId, mut excess: i32, live: &BTreeSet<VReg>, may_slow_loops: bool) -> Vec<VReg> {
    let is_outside = |&&reg: &&VReg| cx.def(reg).is_some_and(|def| cx.block_of(def) != block);
    let mut recipes: Vec<_> =
        live.iter().filter(is_outside).filter_map(|&reg| Some((reg, recipe(cx, reg, live)?))).collect();
    let loop_blocks_using = |reg: VReg| {
        let blocks: HashSet<_> = cx.users(reg).into_iter().map(|user| cx.block_of(user)).collect();
        blocks.into_iter().filter(|&block| cx.cfg().loops_around(block).next().is_some()).count()
    };
    recipes.retain(|(reg, recipe)| {
        (may_slow_loops || loop_blocks_using(*reg) == 0) && recompute(cx, *reg, recipe).is_some()
    });
    let mut sharers: HashMap<VReg, usize> = HashMap::new();
    recipes.iter().flat_map(|(_, recipe)| &recipe.sources).for_each(|&source| *sharers.entry(source).or_default() += 1);
    recipes.sort_by_cached_key(|(reg, recipe)| {
        (loop_blocks_using(*reg) * recipe.steps.len(), recipe.sources.difference(live).count(), recipe.sources.clone())
    });
    let (mut chosen, mut kept) = (Vec::new(), BTreeSet::new());
    for (reg, recipe) in recipes {
        // A source that was not live before must pay for its register by serving several values.
        let added: Vec<_> = recipe.sources.difference(live).filter(|source| !kept.contains(*source)).collect();
        let pays = added.iter().all(|source| sharers[source] > added.len());
        if excess > 0 && pays && !kept.contains(&reg) && !recipe.sources.iter().any(|source| chosen.contains(source)) {
            excess += added.len() as i32 - 1;
            chosen.push(reg);
            kept.extend(recipe.sources);
        }
    }
    chosen
}

fn recipe(cx: &Context, reg: VReg, live: &BTreeSet<VReg>) -> Option<Recipe> {
    let mut recipe = Recipe::default();
    let mut allowance = LONGEST_RECIPE;
    add_steps(cx, cheap_definition(cx, reg)?, live, &mut allowance, &mut recipe)?;
    Some(recipe)
}

fn add_steps(
    cx: &Context,
    def: InstId,
    live: &BTreeSet<VReg>,
    allowance: &mut usize,
    recipe: &mut Recipe,
) -> Option<()> {
    *allowance -= 1;
    for read in cx[def].reads().filter(|read| !opcodes::is_usual_implicit(*read)) {
        let source = read.vreg()?;
        if cx.shape(read)?.file == RegFile::Sgpr {
            // A constant with one reader becomes a literal.
            let is_constant = |&id: &InstId| opcodes::moved_value(&cx[id]).is_some_and(|value| value.imm().is_some());
            recipe.steps.extend(cx.def(source).filter(is_constant));
            continue;
        }
        let is_private = *allowance > 0 && !live.contains(&source) && cx.use_count(source) == 1;
        match cheap_definition(cx, source).filter(|_| is_private) {
            Some(earlier) => add_steps(cx, earlier, live, allowance, recipe)?,
            None => _ = recipe.sources.insert(source),
        }
    }
    recipe.steps.push(def);
    Some(())
}

/// The one full-rate instruction that defines a VGPR, if its result cannot depend on when it runs.
fn cheap_definition(cx: &Context, reg: VReg) -> Option<InstId> {
    let def = cx.def(reg).filter(|_| cx.shape(RegOperand::read(reg)) == Some(Shape::VGPR))?;
    let inst = &cx[def];
    let reads_only_exec = inst.regs().filter_map(RegOperand::physical).all(|reg| reg.name() == "exec");
    let is_cheap = Timing::of(&cx.target, &inst.name().to_lowercase()).issue == 1;
    let is_pure = opcodes::is_removable(inst) && effects::of(inst) == effects::Effect::None && !cx.is_renaming(def);
    (inst.result() == Some(reg) && is_pure && reads_only_exec && is_cheap).then_some(def)
}

/// Follows the recipe before the first use in each other block.
fn recompute(cx: &Context, reg: VReg, recipe: &Recipe) -> Option<Edit> {
    let home = cx.block_of(cx.def(reg)?);
    let mut users: BTreeMap<BlockId, Vec<InstId>> = BTreeMap::new();
    for user in cx.users(reg) {
        if cx[user].is_phi() || effects::of(&cx[user]) == effects::Effect::Unknown && cx.block_of(user) != home {
            return None;
        }
        users.entry(cx.block_of(user)).or_default().push(user);
    }
    users.remove(&home);
    let mut edit = Edit::new(cx, format!("computed {} again near its uses", cx[*recipe.steps.last()?].opcode));
    for users in users.values() {
        // Users that an edit has put at one place share a slot, and come in no order.
        let neighbours = cx.preceding(users[0]).take_while(|&id| cx.slot_of(id) == cx.slot_of(users[0]));
        let place = Place::Before(neighbours.filter(|id| users.contains(id)).last().unwrap_or(users[0]));
        let mut renamed: Vec<(VReg, VReg)> = Vec::new();
        for &step in &recipe.steps {
            let old = cx[step].result()?;
            let mut inst = renamed.iter().fold(cx[step].clone(), |inst, &(old, new)| inst.reading_instead(old, new));
            let is_original =
                |read: &RegOperand| read.vreg().is_some_and(|reg| renamed.iter().all(|pair| pair.0 != reg));
            let reaches = |read| users.iter().all(|&user| cx.can_read_at(read, step, Place::Before(user)));
            if !cx[step].reads().filter(is_original).all(reaches)
                || !cx.keeps_lanes(place, Place::Before(*users.last()?))
            {
                return None;
            }
            let new = edit.new_reg(cx.class(old)?);
            inst.operands[0] = RegOperand::write(new).into();
            inst.attachments.retain(|attachment| attachment.keyword == "debug-location");
            edit.insert(place, inst);
            renamed.push((old, new));
        }
        let new = renamed.last()?.1;
        users.iter().for_each(|&user| edit.replace(user, cx[user].reading_instead(reg, new)));
    }
    (!users.is_empty()).then_some(edit)
}
