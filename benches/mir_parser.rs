//! Times the MIR parser and printer on the given files, and checks that each prints back unchanged.
//!
//! usage: cargo bench --bench mir_parser -- FILE.mir...

use std::error::Error;
use std::time::{Duration, Instant};

use peak_alloc::PeakAlloc;
use rllc::mir::Module;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn main() -> Result<(), Box<dyn Error>> {
    let (mut bytes, mut parsing, mut printing, mut worst_memory) = (0, Duration::ZERO, Duration::ZERO, 0f64);
    let mut changed = Vec::new();
    for path in std::env::args().skip(1).filter(|argument| argument != "--bench") {
        let text = String::from_utf8_lossy(&std::fs::read(&path)?).into_owned();
        // The table of interned names grows in large steps, whatever the size of the file.
        Module::parse(&text).map_err(|error| format!("{path}: {error}"))?;
        HEAP.reset_peak_usage();
        let (heap_before, start) = (HEAP.current_usage(), Instant::now());
        let module = Module::parse(&text)?;
        parsing += start.elapsed();
        worst_memory = worst_memory.max((HEAP.peak_usage() - heap_before) as f64 / text.len() as f64);
        let start = Instant::now();
        let printed = module.to_string();
        printing += start.elapsed();
        bytes += text.len();
        if printed != text {
            changed.push(path);
        }
    }
    let megabytes = bytes as f64 / 1e6;
    let rate = |time: Duration| megabytes / time.as_secs_f64();
    println!("{megabytes:.1} MB: parsed at {:.0} MB/s, printed at {:.0} MB/s", rate(parsing), rate(printing));
    println!("peak heap: at most {worst_memory:.1} times the file");
    if changed.is_empty() { Ok(()) } else { Err(format!("printed differently: {}", changed.join(" ")).into()) }
}
