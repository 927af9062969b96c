//! Changes of flags for modules on which llc dies before a pass can help.

use std::fmt;

use super::job::RunError;
use crate::cli::{Arguments, Options};

pub struct Workaround {
    /// The pass whose kind of defect this is. Turning it off turns the workaround off.
    pass: &'static str,
    /// Judges llc's last words and flags. It must be false once the change is made.
    applies: fn(&str, &Arguments) -> bool,
    flag: &'static str,
    value: &'static str,
}

static WORKAROUNDS: [Workaround; 3] = [
    // Indexed access to a vector of an odd width is selected only after the combines that -O0 leaves out.
    Workaround {
        pass: "movreld-tied",
        applies: |stderr, arguments| {
            let node = stderr.lines().find(|line| line.contains("Cannot select:")).unwrap_or_default();
            arguments.text("O") == Some("0")
                && ["= insert_vector_elt", "= extract_vector_elt"].iter().any(|name| node.contains(name))
        },
        flag: "O",
        value: "1",
    },
    // The legalizer reads past a vector at a narrow constant index. What it refuses in words is not this defect.
    Workaround {
        pass: "movreld-tied",
        applies: |stderr, arguments| {
            arguments.switch("global-isel") == Some(true)
                && stderr.contains("Running pass 'Legalizer'")
                && !stderr.contains("LLVM ERROR")
        },
        flag: "global-isel",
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

pub fn find(error: &RunError, arguments: &Arguments, options: &Options) -> Option<&'static Workaround> {
    let RunError::Failed { stderr, .. } = error else { return None };
    WORKAROUNDS.iter().find(|change| options.selects(change.pass) && (change.applies)(stderr, arguments))
}

impl Workaround {
    pub fn apply(&self, arguments: &mut Arguments) {
        arguments.set(self.flag, self.value);
    }
}

impl fmt::Display for Workaround {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "-{}={}", self.flag, self.value)
    }
}
