//! Where llc's pipeline is cut for each stage.

use crate::cli::Arguments;
use crate::passes::Stage;

const STOCK_SDWA: &str = "si-peephole-sdwa";

#[derive(Debug, Clone)]
pub struct Cut {
    /// `before` or `after`.
    side: &'static str,
    pass: &'static str,
    pub stages: Vec<Stage>,
}

impl Cut {
    fn before(pass: &'static str, stages: &[Stage]) -> Self {
        Self { side: "before", pass, stages: stages.to_vec() }
    }

    /// The cuts before the survey's, in order.
    pub fn early() -> [Self; 2] {
        [Self::before("si-fix-sgpr-copies", &[Stage::Raw]), Self::before("finalize-isel", &[Stage::Selected])]
    }

    pub fn is_early(&self) -> bool {
        self.stages.iter().all(|&stage| stage < Stage::BeforeSdwa)
    }

    /// The cuts after [`Self::early`]. They must name passes that run, or llc would go on to the end.
    pub fn later(arguments: &Arguments) -> Vec<Self> {
        let both = [Stage::BeforeSdwa, Stage::LateSsa];
        let level = arguments.text("O");
        if level == Some("0") {
            vec![Self { side: "after", ..Self::before("finalize-isel", &both) }]
        } else if arguments.switch("amdgpu-sdwa-peephole").unwrap_or(level != Some("1")) {
            vec![Self::before(STOCK_SDWA, &both[..1]), Self::before("si-shrink-instructions", &both[1..])]
        } else {
            vec![Self::before("si-shrink-instructions", &both)]
        }
    }

    /// The last cut alone, for where llc's SDWA peephole has nothing to do.
    pub fn merged(cuts: &[Self]) -> Self {
        Self { stages: cuts.iter().flat_map(|cut| cut.stages.clone()).collect(), ..cuts[cuts.len() - 1].clone() }
    }

    pub fn precedes_stock_sdwa(&self) -> bool {
        self.pass == STOCK_SDWA
    }

    pub fn name(&self) -> String {
        format!("{}-{}", self.side, self.pass)
    }

    pub fn stop(&self, arguments: &mut Arguments) {
        arguments.set(&format!("stop-{}", self.side), self.pass);
    }

    pub fn start(&self, arguments: &mut Arguments) {
        arguments.remove("start-before");
        arguments.set(&format!("start-{}", self.side), self.pass);
    }
}
