//! Whether rllc can work with an llc. One that is newer than all known releases has to show it, once.

use super::editor::Editor;
use super::job::Job;
use super::release_of;
use super::source::Source;
use super::temps::Temps;
use super::transport::{Failure, MirTransport, Transport};
use crate::cli::{Arguments, Options};
use crate::llc::Llc;
use crate::output::Format;
use crate::target::Release;

const MODULE: &[u8] = include_bytes!("self_test.ll");
const TRIPLE: &str = "amdgcn-amd-amdhsa";
const PROCESSORS: [&str; 2] = ["gfx942", "gfx1100"];

/// The release whose facts hold for this llc, or what is wrong with it.
pub fn supported_release(llc: &mut Llc) -> Result<Release, String> {
    if Release(llc.major) < Release::OLDEST {
        return Err(format!("is LLVM {}, and rllc needs {} or newer", llc.major, Release::OLDEST.0));
    }
    if Release(llc.major) > Release::NEWEST && llc.self_test.is_none() {
        llc.self_test = Some(PROCESSORS.iter().all(|processor| survives_transport(llc, processor).unwrap_or(false)));
        llc.remember();
    }
    if llc.self_test == Some(false) {
        return Err(format!(
            "is LLVM {}, and fails rllc's self-test for releases after {}",
            llc.major,
            Release::NEWEST.0
        ));
    }
    Ok(release_of(llc))
}

/// Whether a trip through every cut gives the bytes of a plain compile.
fn survives_transport(llc: &Llc, processor: &str) -> Result<bool, Failure> {
    let mut arguments = Arguments::default();
    arguments.set("mtriple", TRIPLE);
    arguments.set("mcpu", processor);
    arguments.set("filetype", "obj");
    let source = Source { name: "-".into(), bytes: MODULE.into(), is_mir: false, is_on_disk: false };
    let (release, temps) = (release_of(llc), &Temps::default());
    let job = Job { llc, release, arguments, source, triple: TRIPLE.into(), format: Format::Object, temps };
    let plain = job.start("plain", job.arguments.clone())?;
    let mut editor = Editor::new(Vec::new(), release, &job.arguments, &Options::default());
    let carried = MirTransport { always_resume: true }.compile(&job, &mut editor)?;
    Ok(carried.map(|product| product.output) == Some(plain.finish()?.output))
}
