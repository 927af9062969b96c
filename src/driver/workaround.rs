//! Changes of flags for modules on which llc dies before a pass can help.

use super::job::RunError;
use crate::cli::{Arguments, Options};

struct Workaround {
    /// The pass whose kind of defect this is. Turning it off turns the workaround off.
    pass: &'static str,
    /// Judges llc's last words and flags. It must be false once the change is made.
    applies: fn(&str, &Arguments) -> bool,
    flag: &'static str,
    value: &'static str,
}

const OUT_OF_REGISTERS: &str = "ran out of registers during register allocation";

static WORKAROUNDS: [Workaround; 5] = [
    // Indexed access to a vector of an odd width is selected only after the combines that -O0 leaves out.
    Workaround {
        pass: "indexed-access",
        applies: |stderr, arguments| {
            let node = stderr.lines().find(|line| line.contains("Cannot select:")).unwrap_or_default();
            arguments.text("O") == Some("0")
                && ["= insert_vector_elt", "= extract_vector_elt"].iter().any(|name| node.contains(name))
        },
        flag: "O",
        value: "1",
    },
    // GlobalISel cannot copy a VGPR to an SGPR, or index some vectors. Whoever asks it to abort wants to know that.
    Workaround {
        pass: "sgpr-uniform",
        applies: |stderr, arguments| {
            let signs = [
                "cannot select:",
                "unable to map",
                "unable to lower",
                "unable to legalize",
                "Running pass 'Legalizer'",
            ];
            arguments.switch("global-isel") == Some(true)
                && arguments.value("global-isel-abort").is_none()
                && signs.iter().any(|sign| stderr.contains(sign))
        },
        flag: "global-isel",
        value: "0",
    },
    // The greedy allocator can fail to place the 32-register tuples of indexed accesses, though they fit.
    Workaround {
        pass: "indexed-access",
        applies: |stderr, arguments| {
            stderr.contains(OUT_OF_REGISTERS)
                && arguments.value("vgpr-regalloc").is_none()
                && arguments.text("O") != Some("0")
        },
        flag: "vgpr-regalloc",
        value: "basic",
    },
    // The coalescer can widen values into such tuples, until no allocator can place them.
    Workaround {
        pass: "indexed-access",
        applies: |stderr, arguments| {
            stderr.contains(OUT_OF_REGISTERS)
                && arguments.value("vgpr-regalloc").is_some()
                && arguments.switch("join-liveintervals").is_none()
        },
        flag: "join-liveintervals",
        value: "0",
    },
    Workaround {
        pass: "sdwa-guard",
        applies: |stderr, arguments| {
            stderr.contains("Running pass 'SI Peephole SDWA'")
                && arguments.switch("amdgpu-sdwa-peephole") != Some(false)
        },
        flag: "amdgpu-sdwa-peephole",
        value: "0",
    },
];

/// The flag and its new value.
pub fn find(error: &RunError, arguments: &Arguments, options: &Options) -> Option<(&'static str, &'static str)> {
    let RunError::Failed { stderr, .. } = error else { return None };
    let change =
        WORKAROUNDS.iter().find(|change| options.selects(change.pass) && (change.applies)(stderr, arguments))?;
    Some((change.flag, change.value))
}
