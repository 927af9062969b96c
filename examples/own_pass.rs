//! An llc with a pass of its own, which doubles a value by adding it to itself instead of shifting it.

use rllc::analysis::Edit;
use rllc::mir::InstId;
use rllc::passes::{self, Context, Outcome, Pass};
use rllc::target::opcodes;

static OWN: [Pass; 1] = [Pass::optimization("double-by-adding", "Makes x << 1 an addition", run)];

fn run(cx: &mut Context) -> Outcome {
    cx.rewrite_each(find);
    Ok(())
}

/// Looks at one instruction, and gives the whole rewrite or nothing.
fn find(cx: &Context, id: InstId) -> Option<Edit> {
    let ("V_LSHLREV_B32_e64", [amount, value]) = (cx[id].name(), cx[id].arguments()) else { return None };
    if cx.constant(amount) != Some(1) || !cx.is_vgpr(value) || !cx.target.has_carryless_add() {
        return None;
    }
    let sum = opcodes::vector(cx[id].result()?, "V_ADD_U32_e32", [value.clone(), value.clone()]);
    Some(Edit::new(cx, "doubled by adding").replacing(id, sum))
}

fn main() -> ! {
    passes::register(&OWN);
    rllc::driver::run(std::env::args_os().skip(1).collect()).exit()
}
