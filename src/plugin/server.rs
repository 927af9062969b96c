//! Answers the shim: runs the passes on each function that it sends.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io;
use std::os::unix::net::UnixStream;

use super::changes::{self, Inexpressible};
use super::decode;
use super::wire::{self, Malformed, Reader, Step, Writer, message};
use crate::mir::ir::{IrBody, IrIndex};
use crate::mir::{Function, Name};
use crate::passes::{Pipeline, Rewrite, Stage, Unrepairable};

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("cannot talk to the plugin: {0}")]
    Io(#[from] io::Error),
    #[error(transparent)]
    Malformed(#[from] Malformed),
    #[error("llc has not loaded the plugin")]
    Silent,
    #[error("the plugin is of another build of rllc; `rllc-tool plugin` installs it again")]
    OtherBuild,
    #[error(transparent)]
    Inexpressible(#[from] Inexpressible),
    #[error(transparent)]
    Unrepairable(#[from] Box<Unrepairable>),
}

/// The shim's first message: what the compiler was asked for.
pub struct Greeting {
    pub major: u32,
    /// As in `-O2`.
    pub level: u32,
    pub processor: String,
    pub features: String,
}

impl Greeting {
    pub fn receive(socket: &UnixStream) -> Result<Self, ServeError> {
        let message = wire::receive(socket)?.ok_or(ServeError::Silent)?;
        let mut input = contents(&message, message::GREETING)?;
        if input.text()? != env!("RLLC_SHIM_DIGEST") {
            return Err(ServeError::OtherBuild);
        }
        let (major, level) = (input.word()?, input.word()?);
        Ok(Self { major, level, processor: input.text()?.into(), features: input.text()?.into() })
    }
}

/// How many rewrites each function may have, by its position in the order in which llc compiles them.
pub type Quota = HashMap<u32, usize>;

/// Gives the line and the position of each operand that selection must not see through.
type HideOperands<'a> = dyn FnMut(&str, &str) -> Vec<(usize, usize)> + 'a;

/// Serves one module, after its greeting.
pub struct Server<'a> {
    socket: &'a UnixStream,
    pipeline: &'a mut Pipeline,
    /// What is left of it. `None` sets no limit.
    quota: Option<Quota>,
    names: Vec<Name>,
    /// The IR around the function that was last sent.
    outline: String,
    rewrites: Vec<(Stage, u32, Rewrite)>,
    /// Is given a function's name and IR before selection, by a compiler that rllc has not started.
    pub hide_operands: Box<HideOperands<'a>>,
}

impl<'a> Server<'a> {
    pub fn new(socket: &'a UnixStream, pipeline: &'a mut Pipeline, quota: Option<Quota>) -> Self {
        keep_freed_memory();
        Self {
            socket,
            pipeline,
            quota,
            names: Vec::new(),
            outline: String::new(),
            rewrites: Vec::new(),
            hide_operands: Box::new(|_, _| Vec::new()),
        }
    }

    /// Works until llc closes the socket. `meet` is shown each function, and its position, before the passes are.
    pub fn run(&mut self, mut meet: impl FnMut(u32, &mut Function, &IrIndex, &mut Pipeline)) -> Result<(), ServeError> {
        while let Some(request) = wire::receive(self.socket)? {
            let mut answer = Writer::new();
            if let Ok(mut request) = contents(&request, message::INSTRUCTIONS) {
                for (line, position) in (self.hide_operands)(&request.text()?, &request.text()?) {
                    answer.count(line).count(position);
                }
            } else {
                answer = self.answer(contents(&request, message::FUNCTION)?, &mut meet)?;
            }
            answer.send(self.socket)?;
        }
        Ok(())
    }

    /// Answers the request at which [`Self::run`] has stopped with an error for the compiler to report.
    pub fn refuse(self, reason: &str) -> io::Result<()> {
        Writer::new().step(Step::Refuse).text(reason).send(self.socket)
    }

    /// Leaves the rewrites in the pipeline, in the order that going through the module stage by stage gives, and
    /// returns the position of each one's function. llc itself takes one function through all stages at a time.
    pub fn finish(mut self) -> Vec<u32> {
        self.rewrites.sort_by_key(|&(stage, position, _)| (stage, position));
        let positions;
        (positions, self.pipeline.rewrites) = self.rewrites.into_iter().map(|(_, at, rewrite)| (at, rewrite)).unzip();
        positions
    }

    fn answer(
        &mut self,
        mut request: Reader,
        meet: &mut impl FnMut(u32, &mut Function, &IrIndex, &mut Pipeline),
    ) -> Result<Writer, ServeError> {
        let stages = self.stages_at(request.word()?)?;
        let (position, name, outline) = (request.word()?, request.text()?, request.text()?);
        let is_new = !outline.is_empty();
        if is_new {
            self.outline = outline.into();
        }
        let body = Body { socket: self.socket, text: OnceCell::new() };
        let ir = IrIndex::new(&self.outline).with_body(&name, &body);
        let mut function = decode::function(&name, request.clone(), &mut self.names)?;
        if is_new {
            meet(position, &mut function, &ir, self.pipeline);
        }

        let made_before = self.rewrites.len();
        for &stage in stages {
            let left = self.quota.as_mut().map(|quota| quota.entry(position).or_default());
            self.pipeline.limit.count = left.as_deref().copied();
            let outcome = self.pipeline.run_on(stage, &mut function, &ir);
            let counted = self.pipeline.rewrites.iter().filter(|it| self.pipeline.limit.counts(it.is_repair)).count();
            left.into_iter().for_each(|left| *left -= counted);
            self.rewrites.extend(self.pipeline.rewrites.drain(..).map(|rewrite| (stage, position, rewrite)));
            outcome.map_err(Box::new)?;
        }
        if self.rewrites.len() == made_before {
            return Ok(Writer::new());
        }
        Ok(changes::between(&decode::function(&name, request, &mut self.names)?, &function)?)
    }

    /// Takes a `Point` of `shim/wire.h`.
    fn stages_at(&mut self, point: u32) -> Result<&'static [Stage], Malformed> {
        Ok(match point {
            0 => &[Stage::Selected],
            1 => &[Stage::BeforeSdwa],
            2 => &[Stage::LateSsa],
            3 => {
                self.pipeline.passes.retain(|pass| !pass.guards_stock_sdwa);
                &[Stage::BeforeSdwa, Stage::LateSsa]
            }
            _ => return Err(Malformed),
        })
    }
}

/// Each visit builds a function and drops it. glibc would give the pages back each time, and fault them in again.
fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for threshold in [libc::M_TRIM_THRESHOLD, libc::M_MMAP_THRESHOLD] {
        // SAFETY: `mallopt` has no precondition.
        unsafe { libc::mallopt(threshold, 32 << 20) };
    }
}

fn contents(message: &[u8], kind: u32) -> Result<Reader<'_>, Malformed> {
    let mut reader = Reader(message);
    if reader.word()? == kind { Ok(reader) } else { Err(Malformed) }
}

/// The IR of the function at hand, which llc prints only if a pass reads it.
#[derive(Debug)]
struct Body<'a> {
    socket: &'a UnixStream,
    text: OnceCell<String>,
}

impl IrBody for Body<'_> {
    fn text(&self) -> &str {
        let ask = || -> Result<String, ServeError> {
            Writer::new().step(Step::SendBody).send(self.socket)?;
            let answer = wire::receive(self.socket)?.ok_or(Malformed)?;
            Ok(contents(&answer, message::BODY)?.text()?.into())
        };
        // What a pass concludes from no text must not reach llc.
        self.text.get_or_init(|| {
            ask().inspect_err(|_| _ = self.socket.shutdown(std::net::Shutdown::Both)).unwrap_or_default()
        })
    }
}
